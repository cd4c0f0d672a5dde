import { sha256 } from '../../basics/hash.ts';
import type { Json } from '../../basics/json.ts';
import { object } from '../../basics/json.ts';
import { messageEvent, objects, sessionEvent, string, sum, textOf, toolEvent } from '../json.ts';
import type { Adapter, AgentEvent, Call, Launch, StreamReader } from '../types.ts';
import { hookFor } from './hook.ts';
import { asText, option } from './options.ts';

const TOOL_ITEMS = ['command_execution', 'file_change', 'mcp_tool_call', 'web_search'];

export const codex: Adapter = {
  // Its MCP servers can be switched only one by one, by names that its own configuration holds.
  switches: { mcp: [], skills: [true, false], extensions: [true, false] },
  reports: ['tokens'],
  signIn: 'run codex login, or set the API key of its provider',
  launch,
  reader,
  reopen: (session) => ['resume', session],
};

function launch(call: Call): Launch {
  const { agent, prompt, write, session, sandboxed } = call;
  // Its own sandbox cannot start inside ours.
  const sandbox = sandboxed ? 'danger-full-access' : write ? 'workspace-write' : 'read-only';
  const argv = [
    ...agent.argv,
    ...['exec', '--json', '--skip-git-repo-check', '-s', sandbox],
    ...gateSettings(call).flatMap((setting) => ['-c', setting]),
    ...['-c', 'approval_policy="never"'],
    ...['-c', `skills.include_instructions=${agent.skills === true}`],
    ...(agent.extensions === undefined ? [] : ['-c', `features.plugins=${agent.extensions}`]),
    ...option('-m', agent.model),
    ...agent.args,
    ...option('resume', session),
    '-',
  ];
  return { argv, input: asText(prompt) };
}

/** An untrusted hook is skipped in silence. The hash trusts this one alone, where the documented flag would trust all. */
function gateSettings(call: Call): string[] {
  const { matcher, command, seconds: timeout } = hookFor('codex', call);
  const identity = {
    event_name: 'pre_tool_use',
    hooks: [{ async: false, command, timeout, type: 'command' }],
    matcher,
  };
  const hash = sha256(identity, 64);
  return [
    `hooks.PreToolUse=[{matcher="${matcher}",hooks=[{type="command",command=${JSON.stringify(command)},timeout=${timeout}}]}]`,
    `hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash="sha256:${hash}"}}`,
    'features.hooks=true',
    // What `write_stdin` types into a terminal meets no hook. With no terminal, a command's input is closed.
    'features.unified_exec_tty=false',
  ];
}

function reader(): StreamReader {
  const announced = new Set<unknown>();

  function item(item: Json, completed: boolean): AgentEvent[] {
    if (item.type === 'reasoning') return [{ type: 'replying' }];
    if (item.type === 'agent_message') return completed ? messageEvent(item.text) : [];
    if (!TOOL_ITEMS.includes(string(item.type))) return [];
    const events = announced.has(item.id) ? [] : [toolOf(item), ...ran(item)];
    announced.add(item.id);
    if (!completed) return events;
    announced.delete(item.id);
    const text =
      string(item.aggregated_output) || textOf(object(item.result).content) || string(object(item.error).message);
    return [...events, { type: 'result', text, failed: item.status === 'failed' || item.status === 'declined' }];
  }

  return {
    event(event) {
      switch (event.type) {
        case 'thread.started':
          return sessionEvent(event.thread_id);
        case 'turn.started':
          return [{ type: 'turn' }];
        case 'item.started':
        case 'item.completed':
          return item(object(event.item), event.type === 'item.completed');
        // Runs that succeed have these too. Only `turn.failed` is final.
        case 'error':
          return [{ type: 'retry', fault: { text: string(event.message) } }];
        case 'turn.failed':
          return [{ type: 'failure', fault: { text: string(object(event.error).message) } }];
        case 'turn.completed': {
          const { input_tokens, output_tokens } = object(event.usage);
          return [{ type: 'usage', covers: 'session', tokens: sum(input_tokens, output_tokens) }, { type: 'success' }];
        }
        default:
          return [];
      }
    },
  };
}

/** A command that the hook refused is not in the stream at all. */
function ran({ type, status, command }: Json): AgentEvent[] {
  return type === 'command_execution' && status !== 'declined' ? [{ type: 'ran', command: string(command) }] : [];
}

function toolOf(item: Json): AgentEvent {
  if (item.type === 'command_execution') return toolEvent('shell', item, 'shell');
  if (item.type === 'mcp_tool_call')
    return toolEvent(`${string(item.server)}.${string(item.tool)}`, item.arguments, 'shell');
  if (item.type === 'web_search') return toolEvent('web_search', item, 'shell');
  return toolEvent(
    'apply_patch',
    {
      path: objects(item.changes)
        .map(({ path }) => string(path))
        .join(' '),
    },
    'shell',
  );
}
