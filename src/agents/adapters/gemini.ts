import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Adapter, Call, Launch, Toolbox } from '../types.ts';
import { gatedHome } from './gemini-home.ts';
import { geminiReader } from './gemini-stream.ts';
import { type Grant, grantOf, mcpTools } from './grant.ts';
import { asText, option } from './options.ts';

const toolbox: Toolbox = {
  reading: ['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search'],
  harmless: ['google_web_search', 'web_fetch', 'write_todos'],
  // Headless, leaving plan mode switches every approval off.
  writing: ['run_shell_command', 'write_file', 'replace', 'invoke_agent', 'enter_plan_mode', 'exit_plan_mode'],
  skill: 'activate_skill',
  mcp: /^mcp_./,
};

export const gemini: Adapter = {
  toolbox,
  switches: { mcp: [true, false], skills: [true, false], extensions: [true, false] },
  reports: ['tokens'],
  signIn: 'run gemini and /auth, or set GEMINI_API_KEY',
  launch,
  reader: geminiReader,
  reopen: (session) => ['--resume', session],
};

function launch(call: Call): Launch {
  const { agent, prompt, write, session, scratch, env } = call;
  const grant = grantOf(call, toolbox);
  const policy = join(scratch, 'gemini-policy.toml');
  if (policy.includes(','))
    throw new Error(`gemini would split ${policy} at its comma; set NIGHTLANE_HOME to a path with none`);
  const usersHome = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const usersPolicies = join(usersHome, '.gemini', 'policies');
  const argv = [
    ...agent.argv,
    ...['--skip-trust', '--approval-mode', write ? 'yolo' : 'default'],
    // --policy replaces the user's own folder, unless that is named too.
    ...['--policy', policy, '--policy', usersPolicies],
    ...(grant.mcp === 'none' ? ['--allowed-mcp-server-names', 'nightlane-allows-none'] : []),
    ...(agent.extensions === false ? ['--extensions', 'none'] : []),
    ...['-o', 'stream-json'],
    ...option('-m', agent.model),
    ...option('--resume', session),
    ...agent.args,
  ];
  // A read-only lane has no tool for the gate to judge.
  const home = write ? gatedHome(call, usersHome) : {};
  return { ...home, argv, input: asText(prompt), files: { ...home.files, [policy]: policyOf(grant, agent.skills) } };
}

/** The user's own rules have priorities in between: they can deny a listed tool, and cannot allow a writing one. */
function policyOf(grant: Grant, skills: boolean | undefined): string {
  const { tools } = grant;
  const known = [...toolbox.reading, ...toolbox.harmless, ...toolbox.writing, 'discovered_tool_*'];
  const unlisted = tools ? known.filter((name) => !tools.includes(name)) : [];
  return [
    rule('deny', 999, [...unlisted, ...(skills ? [] : ['activate_skill'])]),
    rule('allow', 1, [...(tools ?? []), ...mcpTools(grant, 'mcp_*')]),
    rule('deny', 0, tools ? ['*'] : []),
  ].join('');
}

function rule(decision: string, priority: number, names: string[]): string {
  if (names.length === 0) return '';
  return `[[rule]]\ntoolName = ${JSON.stringify(names)}\ndecision = "${decision}"\npriority = ${priority}\n\n`;
}
