const SETUP_BY_LOCKFILE = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile',
  'bun.lockb': 'bun install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'npm-shrinkwrap.json': 'npm ci',
  'uv.lock': 'uv sync --frozen',
  'poetry.lock': 'poetry install',
  'Gemfile.lock': 'bundle install',
  'composer.lock': 'composer install',
};

export const LOCKFILES = Object.keys(SETUP_BY_LOCKFILE);

/** The setup that goes with the files at the top of a project. */
export function inferSetup(files: string[]): { lockfile: string; command: string } | undefined {
  const [lockfile, command] = Object.entries(SETUP_BY_LOCKFILE).find(([name]) => files.includes(name)) ?? [];
  return lockfile && command ? { lockfile, command } : undefined;
}
