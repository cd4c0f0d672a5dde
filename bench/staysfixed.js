import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { peerProgram } from './peers.js';
import { commitAll, proofProject } from './proof-project.js';

/** It needs Node 22 or later. */
const NODE = process.env.NIGHTLANE_BENCH_NODE ?? process.execPath;

/** A proof case with its journeys given to staysfixed, and shipped. Undefined if that cannot run here. */
export function staysfixedProject(scratch, name) {
  const program = peerProgram('staysfixed');
  const major = () => Number(execFileSync(NODE, ['-p', 'parseInt(process.versions.node)'], { encoding: 'utf8' }));
  if (!program || major() < 22) return undefined;

  const { cwd } = proofProject(scratch, name, `staysfixed-${name}`);
  const { setup, check } = parse(readFileSync(join(cwd, 'nightlane.yaml'), 'utf8'));
  if (setup) execFileSync('sh', ['-c', setup], { cwd, stdio: 'ignore' });
  writeFileSync(join(cwd, 'staysfixed.config.js'), `export default ${JSON.stringify(settingsFor(name, check))};\n`);
  appendFileSync(join(cwd, '.gitignore'), '.staysfixed\n');
  commitAll(cwd);

  const env = { HOME: scratch.root, PATH: [dirname(NODE), '/usr/bin', '/bin'].join(delimiter) };
  const run = (...args) => spawnSync(NODE, [program, ...args], { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 26 });
  run('check');
  run('ship');
  return { cwd, check: () => JSON.parse(run('check', '--json').stdout) };
}

/** It reads a server's GET routes from the source by itself. */
function settingsFor(product, { commands = [], libraries = [], servers: [server] = [] }) {
  const requests = server?.requests.flatMap(({ method, path, json }) => {
    const headers = { 'content-type': 'application/json' };
    return json ? { name: `${method} ${path}`, method, url: path, headers, body: JSON.stringify(json) } : [];
  });
  return {
    product,
    process: { commands, imports: libraries.map((path) => ({ name: path, module: `./${path}` })) },
    http: server && { start: server.start, samples: { id: '1' }, requests },
  };
}
