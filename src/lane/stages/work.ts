import { succeeded } from '../../job/describe.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { refusalOf } from '../gate.ts';
import { failureOf, runShell } from '../jobs.ts';
import { saveMessage } from '../messages.ts';
import type { Progress } from '../progress.ts';
import { promptFor } from '../prompt.ts';
import { converse } from '../recovery/converse.ts';
import { failed, type Turn, tryAgain } from '../turn.ts';

const FINISHED = { stage: 'commit', feedback: undefined } as const;

export const work: StageRunner = async (context, progress) => {
  const { task } = context.lane;
  if (task.kind === 'command') return runCommand(context, progress, task.run);

  const { dialogue, call, finished, end } = await converse(context, progress, {
    agents: [task.agent, ...task.fallback],
    write: context.lane.write,
    dialogue: progress.dialogue,
    prompt: () => promptFor(context, progress, task.prompt),
  });
  // A call that was cut off before it said anything leaves the last message standing.
  const isMute = !finished && call?.digest?.message === '' && progress.dialogue.conversations.length > 0;
  const notes =
    call && !isMute ? saveMessage(context, call.digest ? call.digest.message : { jobDir: call.job.dir }) : [];
  return { end, aftermath: call && { ...call.job.aftermath, notes }, changes: { dialogue, ...(finished && FINISHED) } };
};

async function runCommand(context: LaneContext, progress: Progress, command: string): Promise<Turn> {
  const refusal = await refusalOf(context, progress, 'run', command);
  if (refusal) return failed(refusal);
  const job = await runShell(context, progress, command);
  const aftermath = { ...job.aftermath, notes: saveMessage(context, { jobDir: job.dir }) };
  if (succeeded(job.record)) return { aftermath, changes: FINISHED };
  const failure = failureOf(job, 'the command');
  return { aftermath, ...(failure.cause === 'exit' ? tryAgain(progress, failure) : failed(failure)) };
}
