import type { Leftover } from '../../job/leftover.ts';
import type { ProcessDetails } from '../../os/types.ts';
import { oneLine } from './text.ts';

const DEEDS: Record<Leftover['how'], string> = {
  closed: 'stopped a leftover',
  forced: 'stopped a leftover by force',
  failed: 'could not stop a leftover',
};
const MAX_LISTED = 10;

export function renderProcess({ pid, command, ports }: ProcessDetails): string {
  return `${pid} ${oneLine(command)}${ports.length > 0 ? ` (listening on ${ports.join(', ')})` : ''}`;
}

/** What a job left behind, a line for each process, those that are still there first. */
export function renderAftermath(job: { leftovers: Leftover[]; strangers: ProcessDetails[] }): string[] {
  const leftovers = job.leftovers.toSorted((a, b) => Number(b.how === 'failed') - Number(a.how === 'failed'));
  return [
    ...shorten(leftovers.map((leftover) => `${DEEDS[leftover.how]}: ${renderProcess(leftover)}`)),
    ...shorten(
      job.strangers.map((each) => `left alone, new in the folder but not provably ours: ${renderProcess(each)}`),
    ),
  ];
}

function shorten(lines: string[]): string[] {
  return lines.length > MAX_LISTED ? [...lines.slice(0, MAX_LISTED), `and ${lines.length - MAX_LISTED} more`] : lines;
}
