import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { onPath } from './scratch.js';

/** A folder in which the peers were installed with npm. */
const inPeers = (path) => [join(process.env.NIGHTLANE_BENCH_PEERS ?? '/', 'node_modules', path)].find(existsSync);

export function peerProgram(name) {
  const path = process.env[`NIGHTLANE_BENCH_${name.toUpperCase()}`] ?? inPeers(`.bin/${name}`) ?? onPath(name);
  return path && realpathSync(path);
}

export const execa = inPeers('execa/index.js');
