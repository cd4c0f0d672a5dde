import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cli = here('../dist/nightlane.cjs');
const scratch = mkdtempSync(join(tmpdir(), 'nightlane-example-'));
const project = join(scratch, 'bookshelf');
const env = { ...process.env, NIGHTLANE_HOME: join(scratch, 'state') };
const git = (...args) => execFileSync('git', args, { cwd: project, encoding: 'utf8' });

cpSync(here('project'), project, { recursive: true });
// The script writes nothing in the lanes that only read, so it needs no flag for them.
const argv = JSON.stringify([process.execPath, here('scripted-agent.js')]);
writeFileSync(join(project, 'nightlane.yaml'), `agents:\n  scripted: { argv: ${argv}, readOnlyArgs: [] }\n`);
git('init', '--quiet');
git('add', '--all');
git(
  '-c',
  'user.name=Example',
  '-c',
  'user.email=example@localhost',
  'commit',
  '--quiet',
  '--no-gpg-sign',
  '--no-verify',
  '-m',
  'Start',
);

const args = process.argv.slice(2);
console.log(`Running plan.yaml in a scratch copy of the example project, ${project}`);
if (args.length === 0) console.log('Its lanes are played by a scripted agent, not by a model.');
console.log();
// Ctrl-C is for nightlane, which stops the wave.
process.on('SIGINT', () => {});
const { status } = spawnSync(process.execPath, [cli, 'run', 'plan.yaml', '--wave', 'example', ...args], {
  cwd: project,
  env,
  stdio: 'inherit',
});

if (status === 0 && !args.includes('--dry-run')) {
  console.log(`\nOn the branch nightlane/example:\n${git('diff', '--stat', 'HEAD', 'nightlane/example')}`);
  console.log(
    `To try those commands:\n  cd ${project}\n  export NIGHTLANE_HOME=${env.NIGHTLANE_HOME}\n  alias nightlane="node '${cli}'"`,
  );
  console.log('\nTo run the same plan with a real agent:\n  npm start -- --agent claude');
}
process.exitCode = status ?? 1;
