// Installs the agent CLIs that the tests drive, and prints their folder:
//   export NIGHTLANE_TEST_AGENTS="$(node scripts/install-agents.js)"
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const PINNED = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.3' };

const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
const folder = resolve(process.argv[2] ?? join(cache, 'nightlane', `test-agents-${Object.values(PINNED).join('-')}`));
const marker = join(folder, `installed-${Object.values(PINNED).join('-')}`);

if (!existsSync(marker)) {
  mkdirSync(folder, { recursive: true });
  const packages = Object.entries(PINNED).map(([name, version]) => `${name}@${version}`);
  // npm's output goes to stderr, so that stdout holds only the folder.
  execSync(`npm install --prefix=. --ignore-scripts --save-exact --no-audit --no-fund ${packages.join(' ')}`, {
    cwd: folder,
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(marker, '');
}
console.log(folder);
