import { type Json, object } from '../../basics/json.ts';
import type { Shell } from '../shells.ts';
import type { Verdict } from '../types.ts';

/** `system` is PowerShell on Windows and bash elsewhere. `user` is the one in $SHELL, or else the system's. */
export type ToolShell = Shell | 'system' | 'user';

/** The argument of a tool that the gate judges, and how to read it. */
export type ToolShape =
  | { command: string; workdir?: string; shell?: ToolShell; shellArgument?: string }
  | { file: string }
  | { patch: string };

/** How one agent tells a hook of a tool call, and how it must be answered. */
export interface Dialect {
  /** The tools that run a command or change a file. Any other passes unjudged. */
  tools: Record<string, ToolShape>;
  /** `id` is given only where the agent's stream names the call by it too. */
  call(input: Json): { tool: unknown; args: unknown; id?: unknown };
  /** To allow is to have no opinion, so that the agent's own permissions still apply. */
  refusal(verdict: Verdict): object;
  canAsk?: true;
}

const POWERSHELL = { command: 'command', shell: 'powershell' } as const;

const permission = ({ decision, reason }: Verdict) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: decision, permissionDecisionReason: reason },
});
const block = ({ reason }: Verdict) => ({ block: true, reason });

export const DIALECTS = {
  claude: {
    tools: {
      Bash: { command: 'command' },
      Monitor: { command: 'command' },
      PowerShell: POWERSHELL,
      Edit: { file: 'file_path' },
      MultiEdit: { file: 'file_path' },
      Write: { file: 'file_path' },
      NotebookEdit: { file: 'notebook_path' },
    },
    call: (input) => ({ tool: input.tool_name, args: input.tool_input, id: input.tool_use_id }),
    refusal: permission,
    canAsk: true,
  },
  codex: {
    tools: {
      // It is called Bash whichever shell runs it.
      Bash: { command: 'command', workdir: 'workdir', shell: 'system', shellArgument: 'shell' },
      apply_patch: { patch: 'command' },
    },
    call: (input) => ({ tool: input.tool_name, args: input.tool_input }),
    refusal: permission,
  },
  gemini: {
    tools: {
      run_shell_command: { command: 'command', workdir: 'dir_path', shell: 'system' },
      write_file: { file: 'file_path' },
      replace: { file: 'file_path' },
    },
    call: (input) => ({ tool: input.tool_name, args: input.tool_input }),
    refusal: ({ reason }) => ({ decision: 'deny', reason }),
  },
  pi: {
    tools: { bash: { command: 'command' }, powershell: POWERSHELL, edit: { file: 'path' }, write: { file: 'path' } },
    call({ event }) {
      const { toolName, input, toolCallId } = object(event);
      return { tool: toolName, args: input, id: toolCallId };
    },
    refusal: block,
  },
  opencode: {
    tools: {
      bash: { command: 'command', workdir: 'workdir', shell: 'user' },
      edit: { file: 'filePath' },
      multiedit: { file: 'filePath' },
      write: { file: 'filePath' },
      apply_patch: { patch: 'patchText' },
    },
    call: ({ input, output }) => ({
      tool: object(input).tool,
      args: object(output).args,
      id: object(input).callID,
    }),
    refusal: block,
  },
} satisfies Record<string, Dialect>;

export type HookedAgent = keyof typeof DIALECTS;

/** What the hook prints. */
export function hookReply(agent: HookedAgent, verdict: Verdict): string {
  return `${JSON.stringify(verdict.decision === 'allow' ? {} : DIALECTS[agent].refusal(verdict))}\n`;
}
