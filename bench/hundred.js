import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { median, readProc, timed, until } from './measure.js';

export const JOBS = 100;
const ROUNDS = 3;

/** The medians of each installed runner, over rounds that alternate between them. */
export async function compareRunners(scratch, runners) {
  const rounds = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, make] of Object.entries(runners)) {
      const runner = make(scratch);
      if (runner) rounds[name] = [...(rounds[name] ?? []), await hundredJobs(scratch, runner)];
    }
  }
  const medians = (all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((each) => each[key]))]));
  return Object.fromEntries(Object.entries(rounds).map(([name, all]) => [name, medians(all)]));
}

async function hundredJobs(scratch, runner) {
  const marks = mkdtempSync(join(scratch.dir, 'up'));
  const began = performance.now();
  try {
    await runner.start(Array.from({ length: JOBS }, (_, index) => `: >${marks}/${index}; exec sleep 55`));
    await until(() => readdirSync(marks).length === JOBS);
    const start = performance.now() - began;
    const megabytes = runner
      .pids()
      .reduce((sum, pid) => sum + /^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))[1] / 1024, 0);
    return { start, megabytes, list: timed(runner.list), stop: timed(runner.stop) };
  } finally {
    await runner.close();
  }
}
