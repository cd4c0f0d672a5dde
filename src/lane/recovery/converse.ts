import { existsSync } from 'node:fs';
import { Account, type Cooldown } from '../../agents/account.ts';
import type { LaneContext } from '../context.ts';
import { lanePaths } from '../paths.ts';
import type { Progress } from '../progress.ts';
import { agentOf, type Cast } from '../roles.ts';
import type { Failure, LaneEnd } from '../turn.ts';
import { type CallResult, callAgent } from './call.ts';
import { diagnose } from './diagnose.ts';
import { currentConversation, type Dialogue, withConversation } from './dialogue.ts';
import { fallBack } from './fallback.ts';
import { endOfLimit, isLimit, remedyFor, type Trouble } from './policy.ts';

export interface Role extends Cast {
  write: boolean;
  prompt(): Promise<string>;
}

/** With no `end` and not `finished`, the caller comes again at its next step. */
export interface Exchange {
  dialogue: Dialogue;
  call?: CallResult;
  finished?: true;
  end?: LaneEnd;
}

/** The one path for calling an agent, whatever its role: wait for its account, call it, recover from what goes wrong. */
export async function converse(context: LaneContext, progress: Progress, role: Role): Promise<Exchange> {
  const agent = agentOf(role);
  const account = new Account(context.home, agent.name);
  const jobDir = lanePaths(context.wave.dir, context.lane.id).job(progress);
  // The folder is made just before the keeper starts. A call that may have begun can only be joined.
  const holding = existsSync(jobDir) ? undefined : await holdBack(context, role, () => account.admit(jobDir));
  if (holding) return holding;

  const conversation = currentConversation(role.dialogue);
  const call = await callAgent(context, progress, {
    agent,
    write: role.write,
    conversation,
    prompt: await role.prompt(),
  });
  const diagnosis = diagnose(call);
  let dialogue = withConversation(role.dialogue, call.conversation);
  // A reply shows that the last wait worked, so the next one starts short again.
  if (!diagnosis || call.digest?.replied)
    dialogue = { ...dialogue, used: { ...dialogue.used, limit: 0, outage: 0 }, limitedSince: undefined };
  if (!diagnosis || !isLimit(diagnosis.trouble.cause))
    await account.report(jobDir, !diagnosis || call.digest?.replied === true);
  if (!diagnosis) return { dialogue, call, finished: true };
  // The call had only a share of the wave's money. The next step gives it another, or finds that none is left.
  const hasSpent = (call.conversation.usage.cost ?? 0) > (conversation?.usage.cost ?? 0);
  if (diagnosis.trouble.cause === 'budget' && hasSpent && context.costLeft() !== undefined) return { dialogue, call };
  return { call, ...(await recover(context, { ...role, dialogue }, diagnosis.failure, diagnosis.trouble)) };
}

/** What keeps the role's agent from being called now, if anything does. `ask` consults its account. */
export async function holdBack(
  context: LaneContext,
  role: Omit<Role, 'prompt'>,
  ask: (account: Account) => Promise<Cooldown | undefined>,
): Promise<Exchange | undefined> {
  const { dialogue } = role;
  const { name } = agentOf(role);
  const failure = context.barrier(name);
  if (failure) return { dialogue, end: { state: 'failed', failure } };
  const cooldown =
    context.standby.enabled && !context.signal.aborted ? await ask(new Account(context.home, name)) : undefined;
  if (!cooldown) return undefined;

  const { cause, reason, until } = cooldown;
  const moved = until - Date.now() > context.standby.fallbackAfter && fallBack(context, role, until, cause);
  return moved ? { dialogue: moved } : { dialogue, end: standBy({ cause, reason }, until, name) };
}

async function recover(context: LaneContext, role: Role, failure: Failure, trouble: Trouble): Promise<Exchange> {
  const { name } = agentOf(role);
  const { cause } = trouble;
  let { dialogue } = role;
  const { used } = dialogue;
  const remedy = remedyFor(trouble, used, context.standby, Math.random());

  const counted = (next: Dialogue) => ({
    ...next,
    resumes: next.resumes + 1,
    used: { ...next.used, resumes: used.resumes + 1 },
  });
  if (isLimit(cause)) {
    const until = endOfLimit(trouble, used);
    await new Account(context.home, name).coolDown({ cause, reason: failure.reason, until });
    const { limitedSince = trouble.at } = dialogue;
    dialogue = { ...dialogue, limitedSince };
    const isTooLong = remedy.action === 'fail' || until - limitedSince > context.standby.fallbackAfter;
    const moved = isTooLong && fallBack(context, role, until, cause);
    if (moved) return { dialogue: counted(moved) };
  }
  const isRefused = cause === 'auth' || cause === 'billing';
  if (isRefused && dialogue.agent > 0) {
    // A fallback that cannot sign in must not leave the lane worse off than no fallback.
    const refused = [...(dialogue.refused ?? []), name];
    const moved = fallBack(context, { ...role, dialogue: { ...dialogue, refused } }, Number.POSITIVE_INFINITY, cause);
    if (moved) return { dialogue: counted(moved) };
  }
  if (remedy.action === 'fail') {
    const reason = remedy.why ? `${failure.reason} (${remedy.why})` : failure.reason;
    const bars = isRefused ? name : undefined;
    return {
      dialogue: { ...dialogue, fresh: cause === 'context' },
      end: { state: 'failed', failure: { ...failure, reason }, bars },
    };
  }

  const { allowance } = remedy;
  dialogue = counted({
    ...dialogue,
    fresh: allowance === 'context',
    used: { ...used, [allowance]: used[allowance] + 1 },
  });
  if (remedy.action === 'retry') return { dialogue };
  return { dialogue, end: standBy(failure, remedy.until, allowance === 'limit' ? name : undefined) };
}

function standBy({ cause, reason }: Failure, until: number, account: string | undefined): LaneEnd {
  return { state: 'standby', failure: { cause, reason }, resumeAt: new Date(until).toISOString(), account };
}
