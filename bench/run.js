// npm run bench [-- NAME...]
// Each file in cases/ exports a function that takes a Scratch and gives { what, value, limit, unit, detail }.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Scratch } from './scratch.js';

const all = readdirSync(new URL('cases', import.meta.url)).map((file) => basename(file, '.js'));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
if (!chosen.every((name) => all.includes(name))) {
  console.error(`The benchmarks are: ${all.join(', ')}`);
  process.exit(2);
}

execFileSync(process.execPath, [fileURLToPath(new URL('../scripts/build.js', import.meta.url))], { stdio: 'inherit' });
console.log(`Node ${process.version}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);

for (const name of chosen) {
  const scratch = new Scratch();
  try {
    const { default: measure } = await import(`./cases/${name}.js`);
    const { what, value, limit, unit, detail } = await measure(scratch);
    report(value <= limit, `${what}: ${value.toFixed(2)}${unit} (at most ${limit})`, detail);
  } catch (error) {
    report(false, `${name} could not be measured`, error.message);
  } finally {
    scratch.close();
  }
}

function report(met, headline, detail) {
  console.log(`${met ? 'ok    ' : 'MISSED'} ${headline}\n       ${detail}`);
  if (!met) process.exitCode = 1;
}
