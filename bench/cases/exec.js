import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { againstBareNode } from '../measure.js';
import { execa, peerProgram } from '../peers.js';

export default function exec(scratch) {
  const plain = againstBareNode(scratch, () => scratch.nightlane('exec', '--', 'true'));
  const timeout = peerProgram('timeout');
  const viaExeca = () => `import('${pathToFileURL(execa)}').then(({ execa }) => execa('true', { timeout: 60000 }))`;
  const others = {
    // An option costs the loading of the parser.
    'with --deadline': () => scratch.nightlane('exec', '--deadline', '1m', '--', 'true'),
    'GNU timeout': timeout && (() => execFileSync(timeout, ['60', 'true'], { env: scratch.env })),
    'a script with execa': execa && (() => scratch.node('-e', viaExeca())),
  };
  const lines = Object.entries(others).flatMap(([name, act]) =>
    act ? `${name}, ${againstBareNode(scratch, act).value.toFixed(2)} times` : [],
  );
  return { what: 'exec -- true', limit: 3.5, ...plain, detail: [plain.detail, ...lines].join('; ') };
}
