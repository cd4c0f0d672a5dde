import { listed } from '../../basics/wording.ts';
import { tailOf } from '../../job/output.ts';
import type { LaneContext } from '../context.ts';
import type { Progress } from '../progress.ts';
import { converse } from '../recovery/converse.ts';
import { isUnderWay } from '../recovery/dialogue.ts';
import { partAt } from '../roles.ts';
import type { Turn } from '../turn.ts';
import { undoReader } from '../workspace.ts';
import { dossier } from './dossier.ts';
import { type Ruling, readRuling } from './verdict.ts';

const MAX_MISREADINGS = 3;
const REPLY_BYTES = 256 * 1024;

export interface Hearing<Word extends string> {
  role: 'reviewer' | 'arbiter';
  words: Word[];
  /** What else is wrong with a ruling, as the end of a sentence that begins with "the reply". */
  faultOf?(ruling: Ruling<Word>): string | undefined;
  onRuling(ruling: Ruling<Word>, by: string): Turn;
  onNoRuling(reason: string): Turn;
}

/** One call of a reviewer or an arbiter. A reply without a sound verdict is asked for again, and never approves. */
export async function hear<Word extends string>(
  context: LaneContext,
  progress: Progress,
  hearing: Hearing<Word>,
): Promise<Turn> {
  const part = partAt(context.lane, progress);
  if (!part) throw new Error(`it has no ${hearing.role}`);
  const { misreadings = [] } = progress;
  const objection = misreadings.map(
    (fault) => `Your last reply ${fault}. Give your verdict again, as the one JSON object that was asked for.`,
  );
  const prompt = async () =>
    isUnderWay(part.dialogue)
      ? (objection.at(-1) ?? 'You were interrupted. Carry on, and give your verdict.')
      : [await dossier(context, progress, hearing.role), ...objection.slice(-1)].join('\n\n');

  const { dialogue, call, finished, end } = await converse(context, progress, { ...part, prompt });
  const edited = call ? await undoReader(context, progress) : [];
  const notes = edited.length > 0 ? [`the ${hearing.role} changed ${listed(edited, 10)}; that was undone`] : [];
  const conclude = (turn: Turn): Turn => ({
    ...turn,
    aftermath: call && { ...call.job.aftermath, notes: [...notes, ...(turn.aftermath?.notes ?? [])] },
    changes: { [part.field]: dialogue, ...turn.changes },
  });
  if (!call || !finished) {
    const failure = end &&
      'failure' in end && { ...end.failure, reason: `at its ${hearing.role}: ${end.failure.reason}` };
    return conclude({ end: failure ? { ...end, failure } : end });
  }

  const reply = call.digest?.message ?? tailOf(call.job.dir, 'stdout', Number.POSITIVE_INFINITY, REPLY_BYTES);
  const read = edited.length > 0 ? { fault: 'came with edits to the files' } : readRuling(reply, hearing.words);
  const fault = 'fault' in read ? read.fault : hearing.faultOf?.(read);
  if (!('fault' in read) && fault === undefined) return conclude(hearing.onRuling(read, call.agent.name));
  if (misreadings.length + 1 < MAX_MISREADINGS)
    return conclude({ changes: { misreadings: [...misreadings, `${fault}`] } });
  return conclude(
    hearing.onNoRuling(
      `the ${hearing.role} ${call.agent.name} gave no verdict in ${MAX_MISREADINGS} tries: its reply ${fault}`,
    ),
  );
}
