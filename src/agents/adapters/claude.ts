import { messageEvent, number, object, objects, sessionEvent, string, sum, textOf, toolEvent } from '../json.ts';
import type { Adapter, AgentEvent, Call, Fault, Json, Launch, StreamReader } from '../types.ts';
import { option } from './options.ts';

const READ_ONLY_TOOLS = ['Read', 'Grep', 'Glob'];

export const claude: Adapter = {
  reports: ['tokens', 'cost'],
  signIn: 'run claude and /login, or set ANTHROPIC_API_KEY',
  launch,
  reader,
  reopen: (session) => ['--resume', session],
};

function launch({ agent, prompt, write, session }: Call): Launch {
  // Not --dangerously-skip-permissions, which Claude Code refuses to root.
  const mode = write
    ? ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash']
    : ['--permission-mode', 'dontAsk', '--tools', READ_ONLY_TOOLS.join(',')];
  const argv = [
    ...agent.argv,
    ...['-p', ...mode, '--output-format', 'stream-json', '--verbose'],
    ...option('--model', agent.model),
    ...option('--resume', session),
    ...agent.args,
  ];
  return { argv, input: prompt };
}

function reader(): StreamReader {
  let lastMessageId: unknown;
  /** The closing event has the error's text, and earlier events have its name and reset time. */
  const details: Pick<Fault, 'code' | 'resetAt'> = {};

  function assistant(event: Json): AgentEvent[] {
    // The CLI dresses its own errors as messages from the model.
    if (event.error) {
      details.code = string(event.api_error) || string(event.error);
      return [];
    }
    const message = object(event.message);
    // Each block of one reply comes as an event of its own, with the same id and usage.
    const isNew = message.id !== lastMessageId || message.id === undefined;
    lastMessageId = message.id;
    const turn: AgentEvent[] = [{ type: 'turn' }, { type: 'usage', covers: 'call', tokens: tokensOf(message.usage) }];
    const blocks = objects(message.content).flatMap((block) =>
      block.type === 'tool_use' ? toolEvent(block.name, block.input, 'Bash') : messageEvent(block.text),
    );
    return [...(isNew ? turn : []), ...blocks];
  }

  function result(event: Json): AgentEvent[] {
    const text = string(event.result) || (Array.isArray(event.errors) ? event.errors.map(string).join('\n') : '');
    const code =
      event.terminal_reason === 'prompt_too_long' ? 'prompt_too_long' : details.code || string(event.subtype);
    const fault = { ...details, code, text: text || string(event.subtype), status: number(event.api_error_status) };
    // `subtype` says "success" for a failed request too.
    const succeeded = event.is_error === false && !string(event.subtype).startsWith('error');
    return [
      ...sessionEvent(event.session_id),
      { type: 'usage', covers: 'run', tokens: tokensOf(event.usage) },
      { type: 'usage', covers: 'session', cost: number(event.total_cost_usd) },
      succeeded ? { type: 'success', text } : { type: 'failure', fault },
    ];
  }

  function limit(info: Json): AgentEvent[] {
    const seconds = info.status === 'rejected' ? number(info.resetsAt) : undefined;
    details.resetAt = seconds && seconds * 1000;
    return [];
  }

  return {
    event(event) {
      if (event.type === 'assistant') return assistant(event);
      if (event.type === 'user') return toolResults(event);
      if (event.type === 'result') return result(event);
      if (event.type === 'rate_limit_event') return limit(object(event.rate_limit_info));
      if (event.subtype === 'api_retry') return [retry(event)];
      return event.subtype === 'init' ? sessionEvent(event.session_id) : [];
    },
  };
}

function toolResults(event: Json): AgentEvent[] {
  return objects(object(event.message).content)
    .filter((block) => block.type === 'tool_result')
    .map((block) => ({ type: 'result', text: textOf(block.content), failed: block.is_error === true }));
}

function retry(event: Json): AgentEvent {
  const [code, status] = [string(event.error), number(event.error_status)];
  const text = status ? `${status} ${code}` : `connection error (${code})`;
  return { type: 'retry', fault: { text, code, status } };
}

function tokensOf(value: unknown): number | undefined {
  const usage = object(value);
  return sum(usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
}
