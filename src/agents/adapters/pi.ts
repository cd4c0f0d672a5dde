import { join } from 'node:path';
import type { Adapter, Call, Equipment, Launch, Objection, Toolbox } from '../types.ts';
import { grantOf, mcpTools } from './grant.ts';
import { hookCaller, hookFor } from './hook.ts';
import { asText, option } from './options.ts';
import { piReader } from './pi-stream.ts';

/** By default pi declares no MCP tool to the model, which gets at them through these. */
const REACH_MCP = ['codemode', 'tool_search'];
const MCP_EXTENSIONS = ['builtin:mcp', 'builtin:codemode', 'builtin:tool-search'];

const GATE_EXTENSION = `
export default (pi) =>
  pi.on('tool_call', async (event, { cwd }) => {
    const reason = await refusalOf(event.toolName, { event, cwd });
    return reason ? { block: true, reason } : undefined;
  });
`;

const toolbox: Toolbox = {
  reading: ['read', 'grep', 'find', 'ls'],
  harmless: REACH_MCP,
  writing: ['bash', 'powershell', 'edit', 'write'],
  mcp: /^mcp__./,
};

export const pi: Adapter = {
  toolbox,
  switches: { mcp: [true, false], skills: [true, false], extensions: [true, false] },
  objections,
  reports: ['tokens', 'cost'],
  signIn: 'run pi and /login, or set the API key of its provider',
  launch,
  reader: piReader,
  reopen: (session) => ['--session', session],
};

function launch(call: Call): Launch {
  const { agent, prompt, session, scratch } = call;
  const gate = join(scratch, 'pi-gate.js');
  const grant = grantOf(call, toolbox);
  // A codemode script can call only the tools on the list, so it widens nothing.
  const reach = grant.mcp === 'none' || grant.tools?.some((name) => REACH_MCP.includes(name)) ? [] : ['codemode'];
  const tools = grant.tools && [...grant.tools, ...reach, ...mcpTools(grant, 'mcp__*')];
  // MCP is an extension too, and would go with the rest.
  const kept = MCP_EXTENSIONS.filter((name) => grant.mcp !== 'none' || name !== 'builtin:mcp');
  const argv = [
    ...agent.argv,
    ...['--mode', 'json'],
    ...option('--tools', tools?.join(',')),
    ...(grant.mcp === 'none' ? ['--no-mcp'] : []),
    ...(agent.skills ? [] : ['--no-skills']),
    ...(agent.extensions === false ? ['--no-extensions', ...kept.flatMap((name) => ['-e', name])] : []),
    ...['-e', gate],
    ...option('--model', agent.model),
    ...option('--session', session),
    ...agent.args,
  ];
  return { argv, input: asText(prompt), files: { [gate]: hookCaller(hookFor('pi', call)) + GATE_EXTENSION } };
}

function objections({ tools, mcp, skills }: Equipment): Objection[] {
  const found: Objection[] = [];
  if (mcp && tools?.every((name) => !REACH_MCP.includes(name) && !toolbox.mcp.test(name)))
    found.push(['tools', 'mcp is on, but no listed tool reaches it; add codemode, tool_search or mcp__SERVER__*']);
  if (skills && tools?.every((name) => name !== 'read' && name !== 'bash'))
    found.push(['tools', 'skills is on, but no listed tool can read a skill; add read']);
  return found;
}
