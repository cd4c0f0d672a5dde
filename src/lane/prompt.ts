import { join } from 'node:path';
import { readFrom } from '../store/lines.ts';
import type { LaneContext } from './context.ts';
import { lanePaths } from './paths.ts';
import type { Progress } from './progress.ts';

/** Shared among the messages of a lane's needs, so that they cannot crowd out its task. */
const HANDOVER_BYTES = 128 * 1024;

/** A conversation that goes on already knows its task, and is told only what is new. */
export function promptFor(context: LaneContext, progress: Progress, task: string): string {
  if (progress.conversations.at(-1)?.session) return progress.feedback ?? 'Carry on with the task, and finish it.';
  const parts = [task.trimEnd(), ...handover(context), rules(context), progress.feedback];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function handover({ wave, lane }: LaneContext): string[] {
  const share = Math.floor(HANDOVER_BYTES / Math.max(1, lane.needs.length));
  return lane.needs.map((need) => {
    const file = join(lanePaths(wave.dir, lane.id).needs, `${need}.md`);
    const bytes = readFrom(file, 0, share + 1);
    const rest = bytes.length > share ? `\n[Cut here. The whole message is in ${file}]` : '';
    const text = bytes.toString('utf8', 0, share).replaceAll('\0', '').trim();
    return `The earlier lane "${need}" ended with this message:\n\n<message>\n${text}${rest}\n</message>`;
  });
}

function rules({ lane }: LaneContext): string {
  if (!lane.write) return '';
  const checks = lane.accept.map((command) => `\n    ${command}`).join('');
  const accepted = checks && ` Your work is accepted only if these commands pass:\n${checks}`;
  return `You work unattended, in a git worktree of your own. Leave your changes in its files: the runner commits them.${accepted}`;
}
