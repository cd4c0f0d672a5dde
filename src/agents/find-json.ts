import type { Json } from '../basics/json.ts';

interface Found {
  objects: Json[];
  /** Those that could not be parsed, the longest first. */
  broken: { text: string; fault: string }[];
  /** What follows the last object. */
  rest: string;
}

const OPENING = /\{\s*["}]/g;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|[{}]/g;
/** Each false start is read to its end, so a reply of nothing else would take quadratic time. */
const MAX_FALSE_STARTS = 200;

/** The JSON objects in a reply, whatever prose or fences surround them. */
export function findJson(reply: string): Found {
  const objects: Json[] = [];
  const broken: Found['broken'] = [];
  let end = 0;
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(reply); match && broken.length < MAX_FALSE_STARTS; match = opening.exec(reply)) {
    const text = reply.slice(match.index, endOfObject(reply, match.index));
    try {
      objects.push(JSON.parse(text));
      end = match.index + text.length;
      opening.lastIndex = end;
    } catch (error) {
      broken.push({ text, fault: (error as Error).message });
    }
  }
  return { objects, broken: broken.sort((a, b) => b.text.length - a.text.length), rest: reply.slice(end) };
}

function endOfObject(text: string, start: number): number {
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = start;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '{') depth++;
    else if (token[0] === '}' && --depth === 0) return tokens.lastIndex;
  }
  return text.length;
}
