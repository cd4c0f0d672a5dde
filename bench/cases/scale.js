import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { median, processesOfWave, readProc, timed } from '../measure.js';
import { CLI } from '../scratch.js';

export default async function scale(scratch) {
  const [small, large] = [await runWave(scratch, 100), await runWave(scratch, 1000)];
  const keys = Object.keys(small);
  return {
    what: 'from 100 to 1,000 lanes, time and memory grow at worst',
    value: Math.max(...keys.map((key) => large[key] / small[key])),
    limit: 10,
    unit: ' times',
    detail: keys.map((key) => `${key}: ${small[key].toFixed(0)} to ${large[key].toFixed(0)}`).join('; '),
  };
}

/** Eight at a time, and each needs the one ten before it. */
async function runWave(scratch, count) {
  const lanes = Array.from({ length: count }, (_, i) => ({
    id: `l${i}`,
    run: 'true',
    needs: i < 10 ? [] : [`l${i - 10}`],
  }));
  scratch.write(`n${count}.json`, JSON.stringify({ parallel: 8, lanes }));
  const began = performance.now();
  const client = spawn(process.execPath, [CLI, 'run', `n${count}.json`], {
    cwd: scratch.dir,
    env: scratch.env,
    stdio: 'ignore',
  });
  const peaks = { conductor: 0, run: 0 };
  const sampler = setInterval(() => notePeaks(peaks, scratch, client), 500);
  const [code] = await once(client, 'exit');
  const ms = performance.now() - began;
  clearInterval(sampler);
  if (code !== 0) throw new Error(`the wave of ${count} lanes failed`);
  const status = median(Array.from({ length: 9 }, () => timed(() => scratch.nightlane('status', `n${count}`))));
  return { 'wave, ms': ms, 'status, ms': status, 'conductor, MB': peaks.conductor, 'run, MB': peaks.run };
}

function notePeaks(peaks, scratch, client) {
  try {
    for (const { pid, role } of processesOfWave(scratch, client).filter(({ role }) => role in peaks))
      peaks[role] = Math.max(peaks[role], /^VmHWM:\s+(\d+)/m.exec(readProc(pid, 'status'))[1] / 1024);
  } catch {
    // A process ended while it was read; the next sample will do.
  }
}
