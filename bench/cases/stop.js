import { once } from 'node:events';
import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, timed, until } from '../measure.js';
import { onPath } from '../scratch.js';

const JOBS = 100;
const ROUNDS = 3;
/** pm2 on two cores, for when there is none to measure. */
const STATED_PM2_MS = 6400;

const job = (name) => `: >${name}.up; exec sleep 55`;
const allUp = ({ dir }, prefix) =>
  until(() => readdirSync(dir).filter((file) => file.startsWith(prefix) && file.endsWith('.up')).length === JOBS);

export default async function stop(scratch) {
  const pm2 = process.env.NIGHTLANE_BENCH_PM2 ?? onPath('pm2');
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await stopLanes(scratch, `wave${round}`));
    theirs.push(pm2 ? await stopPm2Jobs(scratch, realpathSync(pm2), `pm${round}`) : STATED_PM2_MS);
  }
  const source = pm2 ? 'measured in this run' : 'as stated for two cores, since pm2 is not installed';
  return {
    what: `stopping ${JOBS} lanes`,
    value: median(ours) / median(theirs),
    limit: 0.25,
    unit: " of pm2's time",
    detail: `${median(ours).toFixed(0)} ms, median of ${ROUNDS}, against ${median(theirs).toFixed(0)} ms ${source}`,
  };
}

async function stopLanes(scratch, wave) {
  const ended = once(
    scratch.startWave(wave, JOBS, (id) => job(`${wave}-${id}`)),
    'exit',
  );
  await allUp(scratch, wave);
  const ms = timed(() => scratch.nightlane('stop', wave));
  if (scratch.json('ps').jobs.length > 0) throw new Error('stop returned while jobs were alive');
  await ended;
  const stopped = scratch.json('status', wave).lanes.filter(({ cause }) => cause === 'stopped');
  if (stopped.length !== JOBS) throw new Error(`only ${stopped.length} lanes were stopped`);
  return ms;
}

async function stopPm2Jobs(scratch, pm2, group) {
  // A daemon of its own, which does not ask the network for a newer version: `touch` marks a home as not new.
  const PM2_HOME = join(scratch.root, group);
  mkdirSync(PM2_HOME);
  writeFileSync(join(PM2_HOME, 'touch'), '');
  Object.assign(scratch.env, { PM2_HOME, PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true' });
  const apps = Array.from({ length: JOBS }, (_, index) => `${group}-${index}`).map((name) => ({
    name,
    script: onPath('sh'),
    args: ['-c', job(name)],
    interpreter: 'none',
    autorestart: false,
  }));
  scratch.write(`${group}.json`, JSON.stringify({ apps }));
  try {
    scratch.node(pm2, 'start', `${group}.json`);
    await allUp(scratch, group);
    return timed(() => scratch.node(pm2, 'stop', 'all'));
  } finally {
    scratch.node(pm2, 'kill');
  }
}
