import { againstBareNode } from '../measure.js';

export default function exec(scratch) {
  const plain = againstBareNode(scratch, () => scratch.nightlane('exec', '--', 'true'));
  // An option costs the loading of the parser. That has no target, but is shown.
  const parsed = againstBareNode(scratch, () => scratch.nightlane('exec', '--deadline', '1m', '--', 'true'));
  const detail = `${plain.detail}; with --deadline, ${parsed.value.toFixed(2)} times`;
  return { what: 'exec -- true', limit: 3.5, ...plain, detail };
}
