import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { againstBareNode, until } from '../measure.js';
import { peerProgram } from '../peers.js';
import { CLI } from '../scratch.js';

const COMMAND = 'git status --short && grep -rn "TODO" src | head -20 > todo.txt';
/** Stands in for Claude Code: it gives away the hook's command line, and keeps its lane alive. */
const AGENT = `#!/usr/bin/env node
const settings = JSON.parse(process.argv[process.argv.indexOf('--settings') + 1]);
require('node:fs').writeFileSync('hook.txt', settings.hooks.PreToolUse[0].hooks[0].command);
setTimeout(() => {}, 55000);
`;

export default async function hook(scratch) {
  const { dir: cwd, env } = scratch;
  execFileSync('git', ['init', '-q'], { cwd, env, stdio: 'ignore' });
  const input = JSON.stringify({
    cwd,
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: COMMAND },
  });
  const measure = (program, ...args) =>
    againstBareNode(scratch, () => {
      const reply = execFileSync(program, args, { cwd, env, input, encoding: 'utf8' });
      if (reply !== '{}\n') throw new Error(`the command was not allowed: ${reply}`);
    });

  const bare = measure(process.execPath, CLI, 'gate', 'hook', 'claude');
  writeFileSync(join(cwd, 'agent.cjs'), AGENT, { mode: 0o755 });
  scratch.write('nightlane.yaml', 'gate: { denyPatterns: [canary] }\nagents: { claude: { bin: ./agent.cjs } }\n');
  const configured = measure(process.execPath, CLI, 'gate', 'hook', 'claude');

  scratch.nightlane('run', '--prompt', 'Wait.', '--agent', 'claude', '--wave', 'hook', '--detach');
  try {
    await until(() => scratch.has('hook.txt'));
    const inLane = measure('/bin/sh', '-c', readFileSync(join(cwd, 'hook.txt'), 'utf8'));
    const cases = Object.entries({ alone: bare, 'with a nightlane.yaml': configured, 'in a lane': inLane });
    const detail = cases.map(([name, { value, detail }]) => `${name}: ${value.toFixed(2)} (${detail})`);
    const peer = peerProgram('cc-safety-net');
    const theirs =
      peer &&
      againstBareNode(scratch, () =>
        execFileSync(process.execPath, [peer, 'hook', '--claude-code'], { cwd, env, input }),
      );
    if (theirs) detail.push(`cc-safety-net: ${theirs.value.toFixed(2)} (${theirs.detail})`);
    const value = Math.max(...cases.map(([, each]) => each.value));
    return { what: 'the hook, at its slowest', value, limit: 1.5, unit: bare.unit, detail: detail.join('\n       ') };
  } finally {
    scratch.nightlane('stop', 'hook');
  }
}
