import { compareRunners, JOBS } from '../hundred.js';
import * as runners from '../runners.js';

/** pm2 on two cores, for when there is none to measure. */
const STATED_PM2_MS = 6400;

export default async function stop(scratch) {
  const results = await compareRunners(scratch, runners);
  const lines = Object.entries(results).map(([name, { megabytes, ...times }]) => {
    const steps = Object.entries(times).map(([step, ms]) => `${step} ${ms.toFixed(0)} ms`);
    return `${name}: ${steps.join(', ')}, ${megabytes.toFixed(0)} MB`;
  });
  if (!results.pm2) lines.push(`pm2 is not installed: its stated ${STATED_PM2_MS} ms stand in`);
  return {
    what: `stopping ${JOBS} jobs`,
    value: results.nightlane.stop / (results.pm2?.stop ?? STATED_PM2_MS),
    limit: 0.25,
    unit: " of pm2's time",
    detail: lines.join('\n       '),
  };
}
