import { type Checkpoint, settle } from '../gate/asking/settle.ts';
import { type HookedAgent, hookReply } from '../gate/hook/dialects.ts';
import { serveHooks } from '../gate/hook/socket.ts';
import { blockedBecause } from '../gate/hook/stdio.ts';
import { describeToolCall, judgeToolCall, readToolCall, type ToolCall } from '../gate/hook/tool-call.ts';
import type { Verdict } from '../gate/types.ts';
import type { Environment } from '../os/types.ts';
import { messageOf } from '../store/errors.ts';
import { ownedProcesses } from './owned.ts';

export interface WardenPost {
  agent: HookedAgent;
  checkpoint: Checkpoint;
  scratch: string;
  env: Environment;
  hold(): () => void;
  onRefusal(command: string, verdict: Verdict): void;
}

/** Answers an agent's hook from inside its keeper, and remembers what it has let through. */
export class Warden {
  readonly close: () => Promise<void>;
  readonly #post: WardenPost;
  /** The commands that were allowed and have not been seen to run, counted by the id of their call. */
  readonly #permits = new Map<string | undefined, number>();
  #serial = 0;

  constructor(post: WardenPost) {
    this.#post = post;
    this.close = serveHooks(post.scratch, (input, hookGone) => this.#respond(input, hookGone));
  }

  /** Whether a command that has run was allowed. Where a CLI has no ids to match, the two are only counted. */
  redeem(id: string | undefined): boolean {
    const count = this.#permits.get(id) ?? 0;
    if (count > 1) this.#permits.set(id, count - 1);
    else this.#permits.delete(id);
    return count > 0;
  }

  async #respond(input: string, signal: AbortSignal): Promise<string> {
    const { agent, checkpoint, env, hold, onRefusal } = this.#post;
    const { call, verdict: judged } = this.#judge(input);
    if (!judged) return '{}\n';
    const command = call ? describeToolCall(call) : '(a tool call that could not be read)';
    const verdict = await settle(checkpoint, { command, verdict: judged, env, serial: this.#serial++, signal, hold });
    if (verdict.decision !== 'allow') onRefusal(command, verdict);
    else if (call?.command !== undefined) this.#permits.set(call.id, (this.#permits.get(call.id) ?? 0) + 1);
    return hookReply(agent, verdict);
  }

  #judge(input: string): { call?: ToolCall; verdict?: Verdict } {
    const { agent, checkpoint, env } = this.#post;
    let call: ToolCall | undefined;
    try {
      call = readToolCall(agent, input);
      const setting = { ...checkpoint.setting, env, owned: ownedProcesses };
      return { call, verdict: call && judgeToolCall(call, checkpoint.policy, setting) };
    } catch (error) {
      return { call, verdict: { decision: 'deny', rule: 'unparsed', reason: blockedBecause(messageOf(error)) } };
    }
  }
}
