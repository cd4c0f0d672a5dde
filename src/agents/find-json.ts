import type { Json } from './types.ts';

const OPENING = /\{\s*["}]/g;
const TOKEN = /"(?:[^"\\\n]|\\.)*"|[{}]/g;
/** Each false start is read to its end, so a reply of nothing else would take quadratic time. */
const MAX_FALSE_STARTS = 200;

/** The JSON objects in a reply, whatever prose or fences surround them. `fault` is about the longest that is broken. */
export function findJson(reply: string): { objects: Json[]; fault?: string } {
  const objects: Json[] = [];
  const faults: { length: number; message: string }[] = [];
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(reply); match && faults.length < MAX_FALSE_STARTS; match = opening.exec(reply)) {
    const text = reply.slice(match.index, endOfObject(reply, match.index));
    try {
      objects.push(JSON.parse(text));
      opening.lastIndex = match.index + text.length;
    } catch (error) {
      faults.push({ length: text.length, message: (error as Error).message });
    }
  }
  return { objects, fault: faults.sort((a, b) => b.length - a.length)[0]?.message };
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
