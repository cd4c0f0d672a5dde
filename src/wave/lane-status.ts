import { ADAPTERS } from '../agents/adapters/index.ts';
import { readDigest } from '../agents/digest.ts';
import { type TotalUsage, totalUsage } from '../agents/usage.ts';
import { laneBranch } from '../git/refs.ts';
import { tailOf } from '../job/output.ts';
import { lanePaths } from '../lane/paths.ts';
import type { Aftermath, Conversation, Failure, Progress, Stage } from '../lane/progress.ts';
import { quoteCommand } from '../os/programs.ts';
import type { Lane } from '../plan/plan.ts';
import type { LaneState } from './state.ts';
import type { Wave } from './wave.ts';

export interface LaneStatus extends Partial<Failure>, TotalUsage, Aftermath {
  id: string;
  state: 'waiting' | 'running' | 'held' | 'verifying' | 'done' | 'failed' | 'skipped';
  needs: string[];
  attempts: number;
  resumes: number;
  startedAt?: string;
  endedAt?: string;
  /** The last thing that a live lane was seen to do. */
  activity?: string;
  agent?: string;
  session?: string;
  /** The shell command that opens a failed lane's conversation in its agent. */
  conversation?: string;
  branch?: string;
  worktree?: string;
}

const VERIFYING: Stage[] = ['commit', 'accept', 'merge', 'finish'];

export function laneStatus(wave: Wave, lane: Lane, state: LaneState): LaneStatus {
  const { phase, progress, leftovers, strangers, startedAt, endedAt } = state;
  const live = phase.name === 'active' && progress ? liveView(wave, lane, progress) : undefined;
  const conversations = live?.conversations ?? progress?.conversations ?? [];
  const agent = lane.task.kind === 'agent' ? lane.task.agent : undefined;
  return {
    id: lane.id,
    state: stateName(state),
    ...('failure' in phase ? phase.failure : {}),
    ...(phase.name === 'active' && phase.held ? { reason: phase.held } : {}),
    needs: lane.needs,
    attempts: progress?.attempts ?? 0,
    resumes: progress?.resumes ?? 0,
    startedAt,
    endedAt,
    activity: live?.activity,
    agent: agent?.name,
    session: conversations.at(-1)?.session,
    conversation: phase.name === 'failed' && progress ? conversationCommand(wave, lane, progress) : undefined,
    ...totalUsage(conversations.map(({ usage }) => usage)),
    branch: lane.write && progress?.base ? laneBranch(wave.name, lane.id) : undefined,
    worktree: progress?.worktree?.path,
    leftovers,
    strangers,
  };
}

function stateName({ phase, progress }: LaneState): LaneStatus['state'] {
  if (phase.name !== 'active') return phase.name;
  if (phase.held) return 'held';
  return progress && VERIFYING.includes(progress.stage) ? 'verifying' : 'running';
}

/** The journal hears of a job only when it ends. Until then, its own folder has the news. */
function liveView(
  wave: Wave,
  { id, task }: Lane,
  progress: Progress,
): { activity: string; conversations?: Conversation[] } {
  const { stage, commands, conversations } = progress;
  if (stage === 'setup' || stage === 'accept') return { activity: `${stage}: ${commands[0]}` };
  if (stage !== 'work') return { activity: stage };
  const dir = lanePaths(wave.dir, id).job(progress);
  const digest = task.kind === 'agent' ? readDigest(dir) : undefined;
  if (!digest || task.kind !== 'agent')
    return { activity: tailOf(dir, 'stdout', 1, 200) || tailOf(dir, 'stderr', 1, 200) };
  const current = { agent: task.agent.name, session: digest.session, usage: digest.usage };
  return { activity: digest.activity ?? '', conversations: [...conversations.slice(0, -1), current] };
}

function conversationCommand(wave: Wave, { task }: Lane, { conversations, worktree }: Progress): string | undefined {
  const session = conversations.at(-1)?.session;
  const args = task.kind === 'agent' && session ? ADAPTERS[task.agent.kind].reopen?.(session) : undefined;
  if (task.kind !== 'agent' || !args) return undefined;
  const folder = worktree ? [worktree.path, wave.git?.subfolder].filter(Boolean).join('/') : wave.project;
  return `${quoteCommand(['cd', folder])} && ${quoteCommand([...task.agent.argv, ...args])}`;
}
