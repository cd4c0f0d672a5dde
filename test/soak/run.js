// npm run soak [-- --faults N --seed N]
// The seed fixes each round's plan and its sequence of faults. Where they strike also depends on timing.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const STATE_BYTES = 32 * 1024 * 1024;
const ROUND = fileURLToPath(new URL('round.js', import.meta.url));
const { values } = parseArgs({
  options: { faults: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } },
});

const totals = {};
const dealt = () => Object.values(totals).reduce((sum, count) => sum + count, 0);
for (let seed = Number(values.seed); dealt() < Number(values.faults); seed++) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'nl-soak-')));
  const state = join(root, 'state');
  mkdirSync(state);
  // With its own process table and its own small disk, a round can hit nothing else, and nothing outlives it.
  const apart = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
  const disk = ['--perms', '0700', '--size', `${STATE_BYTES}`, '--tmpfs', state];
  const { status, error } = spawnSync('bwrap', [...apart, ...disk, process.execPath, ROUND, root, `${seed}`], {
    stdio: 'inherit',
  });
  if (status !== 0) {
    console.error(error ? 'The soak needs Linux and bubblewrap.' : `The round with --seed ${seed} failed. See ${root}`);
    process.exit(1);
  }
  for (const fault of JSON.parse(readFileSync(join(root, 'faults.json'), 'utf8')))
    totals[fault] = (totals[fault] ?? 0) + 1;
  console.log(`ok seed ${seed}: ${dealt()} faults so far`);
  rmSync(root, { recursive: true });
}
console.table(Object.fromEntries(Object.entries(totals).sort()));
