import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BIN, CLI, skipUnless, until } from './world.js';

const INSTALLED = process.env.NIGHTLANE_TEST_AGENTS ?? '/nowhere';
const MODULES = join(INSTALLED, 'node_modules');
const PLATFORM = `${process.platform}-${process.arch}`;
const SERVER = fileURLToPath(new URL('model/server.js', import.meta.url));

/** How each pinned CLI is pointed at the scripted model, with a dummy key and its telemetry off. */
export const REAL_AGENTS = {
  claude: {
    bin: join(MODULES, `@anthropic-ai/claude-code-${PLATFORM}/claude`),
    shell: (command) => ({ name: 'Bash', args: { command } }),
    reportsCost: true,
    configure: (_world, url) => ({
      model: 'sonnet',
      env: {
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_OAUTH_TOKEN: 'dummy',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_TELEMETRY: '1',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      },
    }),
  },
  codex: {
    bin: join(MODULES, '.bin/codex'),
    shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
    reportsCost: false,
    configure(world, url) {
      const settings = [
        'model_provider = "mock"',
        'check_for_update_on_startup = false',
        'analytics = { enabled = false }',
        'feedback = { enabled = false }',
        'features = { plugins = false, apps = false }',
        `model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }`,
      ];
      world.write(join(world.env.HOME, '.codex/config.toml'), `${settings.join('\n')}\n`);
      return { model: 'mock-model', env: { MOCK_API_KEY: 'dummy' } };
    },
  },
};

/**
 * Starts the scripted model and writes a nightlane.yaml for these agents. From then on the world's nightlane
 * runs in the model's network namespace, which has loopback and nothing else, where the system allows one.
 */
export async function useRealAgents(context, world, names, scripts, config = {}) {
  for (const name of names) {
    skipUnless(context, existsSync(REAL_AGENTS[name].bin), `${name} is not installed: see scripts/install-agents.js`);
  }
  const asUser = process.getuid() === 0 ? [] : ['--user', '--map-root-user'];
  const isolate = [...asUser, '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const canIsolate = spawnSync('unshare', [...isolate, 'true'], { env: { PATH: BIN } }).status === 0;
  const options = { input: JSON.stringify(scripts), cwd: '/' };
  const model = canIsolate
    ? world.spawn('unshare', [...isolate, process.execPath, SERVER], options)
    : world.spawn(process.execPath, [SERVER], options);
  const [, url] = await until(() => /^(http.*)\n/.exec(model.seen.stdout));
  if (canIsolate) {
    const enter = [
      '--target',
      String(model.pid),
      '--net',
      ...(asUser.length > 0 ? ['--user', '--preserve-credentials'] : []),
    ];
    world.start = (args, more) => world.spawn('nsenter', [...enter, process.execPath, CLI, ...args], more);
  }

  const agents = names.map((name) => [
    name,
    { bin: REAL_AGENTS[name].bin, ...REAL_AGENTS[name].configure(world, url) },
  ]);
  world.commit({ 'nightlane.yaml': { agents: Object.fromEntries(agents), ...config } });
  const requests = () =>
    model.seen.stdout
      .split('\n')
      .slice(1, -1)
      .map((line) => JSON.parse(line));
  return { url, requests: (marker) => requests().filter((request) => request.marker === marker) };
}
