import type { Adapter, Call, Launch, Toolbox } from '../types.ts';
import { claudeReader } from './claude-stream.ts';
import { grantOf } from './grant.ts';
import { hookFor } from './hook.ts';
import { asText, option } from './options.ts';

const toolbox: Toolbox = {
  reading: ['Read', 'Grep', 'Glob'],
  harmless: ['WebFetch', 'WebSearch', 'TodoWrite'],
  writing: ['Bash', 'Edit', 'Write', 'NotebookEdit', 'Monitor', 'Agent', 'Task'],
  skill: 'Skill',
  mcp: /^mcp__./,
};

/** An allow rule must name its server, and the names are in the user's settings. A hook can allow them all. */
const ALLOWED = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
const ALLOW_MCP = { matcher: 'mcp__.*', hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOWED)}'` }] };

export const claude: Adapter = {
  toolbox,
  // Plugins go only with --bare or --safe-mode, which skip hooks too.
  switches: { mcp: [true, false], skills: [true, false], extensions: [true] },
  reports: ['tokens', 'cost'],
  signIn: 'run claude and /login, or set ANTHROPIC_API_KEY',
  launch,
  reader: claudeReader,
  reopen: (session) => ['--resume', session],
};

function launch(call: Call): Launch {
  const { agent, prompt, write, session, maxCost } = call;
  const grant = grantOf(call, toolbox);
  const allowed = [
    ...(grant.tools ?? ['Bash', ...(agent.skills ? ['Skill'] : [])]),
    ...(Array.isArray(grant.mcp) ? grant.mcp : []),
  ];
  const argv = [
    ...agent.argv,
    // Not --dangerously-skip-permissions, which Claude Code refuses to root.
    ...['-p', '--permission-mode', write ? 'acceptEdits' : 'dontAsk'],
    ...option('--tools', grant.tools?.join(',')),
    ...['--allowedTools', allowed.join(',')],
    ...(grant.mcp === 'none' ? ['--strict-mcp-config'] : []),
    ...['--settings', JSON.stringify(settingsFor(call, grant.mcp === 'all'))],
    ...(agent.skills ? [] : ['--disable-slash-commands']),
    ...['--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    // It counts this run alone, on a resume too, and the amount must be above zero.
    ...option('--max-budget-usd', maxCost === undefined ? undefined : Math.max(maxCost, 1e-6).toFixed(6)),
    ...option('--model', agent.model),
    ...option('--resume', session),
    ...agent.args,
  ];
  return { argv, input: asText(prompt) };
}

function settingsFor(call: Call, allowsAllMcp: boolean): object {
  const { tools, command, seconds } = hookFor('claude', call);
  const gate = { matcher: tools.join('|'), hooks: [{ type: 'command', command, timeout: seconds }] };
  return {
    // Or a repository's own settings could switch the gate off.
    disableAllHooks: false,
    hooks: { PreToolUse: [gate, ...(allowsAllMcp ? [ALLOW_MCP] : [])] },
    // It would add a worktree and a branch to the user's repository, with no command for the gate to see.
    permissions: { deny: ['EnterWorktree'] },
  };
}
