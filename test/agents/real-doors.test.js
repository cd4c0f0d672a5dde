import { spawn } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { REAL_AGENTS, useRealAgents } from '../support/real-agents.js';
import { BIN, CLI, DIST, test, until, waitFor } from '../support/world.js';

const dispatching = (prefix, run) => [
  { tool: { name: `${prefix}dispatch`, args: { wave: 'night', lanes: [{ id: 'a', run }] } } },
  { tool: { name: `${prefix}lanes`, args: { action: 'wait', wave: 'night' } } },
  { text: 'All done.' },
];

describe.concurrent('a real agent dispatches a wave', () => {
  test('Claude Code, through MCP', async ({ world, skip }) => {
    const model = await useRealAgents({ skip }, world, ['claude'], {
      'DISPATCH-IT': dispatching('mcp__nightlane__', 'echo hello'),
    });
    const { bin, settings } = REAL_AGENTS.claude;
    const claude = (...args) => world.spawn(...model.inside(bin, args), { env: settings(model.url).env }).done;
    expect((await claude('mcp', 'add', 'nightlane', '--', CLI, 'mcp')).code).toBe(0);
    expect((await claude('-p', 'DISPATCH-IT', '--allowedTools', 'mcp__nightlane')).stdout).toContain('All done.');
    expect(model.requests('DISPATCH-IT').at(-1).raw).toMatch(/counts\W+done\W+1/);
    expect((await world.status('night')).state).toBe('done');
  });

  test('pi, through the package, with /lanes and the status bar', async ({ world, skip }) => {
    const go = world.flag('go');
    const model = await useRealAgents({ skip }, world, ['pi'], { 'DISPATCH-IT': dispatching('', waitFor(go)) });
    const folder = join(world.root, 'package');
    for (const name of ['package.json', 'skills']) cpSync(name, join(folder, name), { recursive: true });
    symlinkSync(DIST, join(folder, 'dist'));
    const { bin, settings } = REAL_AGENTS.pi;
    const env = { ...world.env, ...settings(model.url, BIN).env };
    expect((await world.spawn(...model.inside(bin, ['install', folder]), { env }).done).code).toBe(0);

    const pi = spawn(...model.inside(bin, ['--mode', 'rpc', '--model', 'mock/mock-model']), {
      cwd: world.dir,
      env,
      timeout: 55_000,
    });
    let output = '';
    pi.stdout.on('data', (chunk) => {
      output += chunk;
    });
    const send = (message) => pi.stdin.write(`${JSON.stringify({ type: 'prompt', message })}\n`);
    send('DISPATCH-IT');
    await until(() => output.includes('"statusText":"night: 1 running"'));
    go.raise();
    await until(() => output.includes('"statusText":"night: 1 done"') && output.includes('"agent_end"'));
    send('/lanes night');
    await until(() => /"method":"notify","message":"night +done/.test(output));
    pi.stdin.end();
    expect(model.requests('DISPATCH-IT').at(-1).raw).toMatch(/nightlane-plans.*counts\W+done\W+1/s);
  });
});
