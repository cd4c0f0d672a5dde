import { join } from 'node:path';

/**
 * Writes a program that stands in for an agent's CLI. `body` is JavaScript that may use `prompt`, `args`, `lane`,
 * `call` (1 for a lane's first), `fs`, and the helpers below, which print Claude Code's stream format.
 * `hook(input)` runs the hook that it was given. `bash(command)` announces a command, and runs it if the hook agrees.
 */
export function fakeAgent(world, body, name = 'agent') {
  const calls = world.flag(`${name}-calls`);
  const source = `#!/usr/bin/env node
const fs = require('node:fs');
const args = process.argv.slice(2);
const prompt = fs.readFileSync(0, 'utf8');
const lane = process.env.NIGHTLANE_LANE;
fs.appendFileSync(${JSON.stringify(calls.path)}, JSON.stringify({ lane, args, prompt, cwd: process.cwd(), at: Date.now() }) + '\\n');
const call = fs.readFileSync(${JSON.stringify(calls.path)}, 'utf8').split('\\n').filter((line) => line.startsWith('{"lane":"' + lane + '"')).length;
const session_id = args.includes('--resume') ? args[args.indexOf('--resume') + 1] : lane + '-session-' + call;
const print = (text) => new Promise((resolve) => process.stdout.write(text, resolve));
const emit = (event) => print(JSON.stringify({ ...event, session_id }) + '\\n');
const usage = { input_tokens: 100, output_tokens: 20 };
const begin = () => emit({ type: 'system', subtype: 'init' });
const reply = (block) => emit({ type: 'assistant', message: { id: String(Math.random()), usage, content: [block] } });
const say = (text) => reply({ type: 'text', text });
const tool = (name, input) => reply({ type: 'tool_use', name, input });
const toolResult = (content) => emit({ type: 'user', message: { content: [{ type: 'tool_result', content }] } });
const succeed = (result = 'Done.', more) => emit({ type: 'result', subtype: 'success', is_error: false, result, usage, total_cost_usd: call / 4, ...more });
const fail = (result, more) => succeed(result, { is_error: true, ...more });
const sh = (command, input = '') => new Promise((resolve) => require('node:child_process').exec(command, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr })).stdin.on('error', () => {}).end(input));
const hook = (input) => sh(JSON.parse(args[args.indexOf('--settings') + 1]).hooks.PreToolUse[0].hooks[0].command, input);
const answer = (id, content, is_error = false) => emit({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] } });
const bash = async (command, { cwd = process.cwd(), id = 'call-' + Math.random() } = {}) => {
  await reply({ type: 'tool_use', id, name: 'Bash', input: { command } });
  const { code, stdout, stderr } = await hook(JSON.stringify({ cwd, tool_name: 'Bash', tool_input: { command }, tool_use_id: id }));
  const refusal = code === 2 ? stderr : code === 0 && JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason;
  const output = refusal || (await sh(command)).stdout;
  await answer(id, output, Boolean(refusal));
  return output;
};
const hang = () => new Promise((resolve) => setTimeout(resolve, 50000));
(async () => { ${body} })();
`;
  return {
    bin: world.write(join(world.root, `${name}.cjs`), source, 0o755),
    calls: (lane) =>
      calls
        .lines()
        .map((line) => JSON.parse(line))
        .filter((each) => !lane || each.lane === lane),
  };
}

/** A project whose `claude` is such a program. */
export function withFakeClaude(world, body, config = {}) {
  const agent = fakeAgent(world, body);
  world.commit({ 'nightlane.yaml': { ...config, agents: { claude: { bin: agent.bin }, ...config.agents } } });
  return agent;
}
