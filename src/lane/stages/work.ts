import { succeeded } from '../../job/describe.ts';
import { callAgent } from '../agent-call.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { failureOf, runShell } from '../jobs.ts';
import { saveMessage } from '../messages.ts';
import { failed, type Progress, type Turn, tryAgain } from '../progress.ts';
import { promptFor } from '../prompt.ts';

const FINISHED = { stage: 'commit', feedback: undefined } as const;

export const work: StageRunner = async (context, progress) => {
  const { task, write } = context.lane;
  if (task.kind === 'command') return runCommand(context, progress, task.run);

  const prompt = promptFor(context, progress, task.prompt);
  const request = { agent: task.agent, prompt, write, conversation: progress.conversations.at(-1) };
  const { job, conversation, digest, failure } = await callAgent(context, progress, request);
  saveMessage(context, digest ? digest.message : { jobDir: job.dir });
  const conversations = [...progress.conversations.slice(0, -1), conversation];
  const turn = failure ? failed(failure) : { changes: FINISHED };
  return { ...turn, aftermath: job.aftermath, changes: { ...turn.changes, conversations } };
};

async function runCommand(context: LaneContext, progress: Progress, command: string): Promise<Turn> {
  const job = await runShell(context, progress, command);
  const { aftermath } = job;
  saveMessage(context, { jobDir: job.dir });
  if (succeeded(job.record)) return { aftermath, changes: FINISHED };
  const failure = failureOf(job, 'the command');
  return { aftermath, ...(failure.cause === 'exit' ? tryAgain(progress, failure) : failed(failure)) };
}
