import { dirname } from 'node:path';
import { ADAPTERS } from '../agents/adapters/index.ts';
import { type Digest, readDigest } from '../agents/digest.ts';
import type { ObserverSettings } from '../agents/observer.ts';
import type { Agent } from '../agents/types.ts';
import { NO_USAGE } from '../agents/usage.ts';
import { succeeded } from '../job/describe.ts';
import { writeAtomic } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import type { LaneContext } from './context.ts';
import { environmentOf, failureOf, type LaneJob, runLaneJob } from './jobs.ts';
import { lanePaths } from './paths.ts';
import type { Conversation, Failure, Progress } from './progress.ts';

export interface CallResult {
  job: LaneJob;
  conversation: Conversation;
  /** Absent for an agent whose output is plain text. */
  digest?: Digest;
  failure?: Failure;
}

export interface CallRequest {
  agent: Agent;
  prompt: string;
  write: boolean;
  conversation?: Conversation;
}

/** One run of an agent's CLI, in a new conversation or an old one. */
export async function callAgent(context: LaneContext, progress: Progress, request: CallRequest): Promise<CallResult> {
  const { agent, prompt, write, conversation: { session, usage } = { usage: NO_USAGE } } = request;
  const adapter = ADAPTERS[agent.kind];
  const env = { ...environmentOf(context, progress), ...agent.env, ...context.lane.env };
  const { scratch } = lanePaths(context.wave.dir, context.lane.id);
  const launch = adapter.launch({ agent, prompt, write, session, scratch, env });
  for (const [path, content] of Object.entries(launch.files ?? {})) {
    makeFolder(dirname(path));
    writeAtomic(path, content);
  }

  const observer: ObserverSettings = { kind: agent.kind, before: usage };
  const job = await runLaneJob(context, progress, {
    command: launch.argv,
    input: launch.input,
    env: { ...env, ...launch.env },
    observer,
  });
  const digest = adapter.reader && (readDigest(job.dir) ?? { usage, message: '' });
  const conversation = { agent: agent.name, session: digest?.session ?? session, usage: digest?.usage ?? usage };
  return { job, conversation, digest, failure: judge(job, agent, digest) };
}

/** A call has succeeded only if both its stream and its exit say so. */
function judge(job: LaneJob, { name }: Agent, digest: Digest | undefined): Failure | undefined {
  if (succeeded(job.record) && (!digest || digest.ending === 'success')) return undefined;
  const failure = failureOf(job, name);
  if (failure.cause !== 'exit' || !digest) return failure;
  if (digest.fault) return { ...failure, reason: `${name} reported: ${digest.fault.text.slice(0, 1000)}` };
  return digest.ending ? failure : { ...failure, reason: `${failure.reason} without finishing its turn` };
}
