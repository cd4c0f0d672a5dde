import { findJson } from '../../agents/find-json.ts';
import type { Json } from '../../agents/types.ts';

export interface Ruling<Word> {
  verdict: Word;
  /** The summary, and each finding on a line of its own. */
  reason: string;
  fields: Json;
}

const SYNONYMS: Record<string, string> = {
  approved: 'approve',
  rejected: 'reject',
  'request-changes': 'reject',
  'changes-requested': 'reject',
  followup: 'follow-up',
};
const STATED = /"verdict"\s*:\s*"([^"\n]*)"/g;
const LONGEST_REASON = 8000;

/** The one verdict in a reply. `fault` completes a sentence that begins with "the reply". */
export function readRuling<Word extends string>(reply: string, words: Word[]): Ruling<Word> | { fault: string } {
  if (reply.trim() === '') return { fault: 'is empty' };
  const { objects, fault } = findJson(reply);
  const fields = objects.findLast((each) => 'verdict' in each);
  if (!fields)
    return { fault: fault ? `holds JSON that is broken: ${fault}` : 'holds no JSON object with a "verdict"' };
  const verdict = words.find((word) => word === spelling(fields.verdict));
  if (!verdict) return { fault: `has a "verdict" that is not one of ${words.join(', ')}` };
  // One may be quoted from the diff, or sit in an object that was cut short. Neither may pass for the answer.
  if ([...reply.matchAll(STATED)].some(([, word]) => spelling(word) !== verdict))
    return { fault: 'holds verdicts that differ' };
  const findings = [fields.findings ?? []].flat().map((each) => `- ${inWords(each)}`);
  const reason = [inWords(fields.summary ?? fields.reason ?? ''), ...findings].filter(Boolean).join('\n');
  return { verdict, reason: reason.slice(0, LONGEST_REASON), fields };
}

/** A model may give a finding as an object, such as a file, a line and a text. */
export function inWords(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '').trim();
  return Object.values(value).map(inWords).filter(Boolean).join(': ');
}

function spelling(word: unknown): string | undefined {
  const plain =
    typeof word === 'string'
      ? word
          .trim()
          .toLowerCase()
          .replace(/[\s_]+/g, '-')
      : '';
  return Object.hasOwn(SYNONYMS, plain) ? SYNONYMS[plain] : plain;
}
