import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, timed } from '../measure.js';
import { proofProject } from '../proof-project.js';

/** What staysfixed 0.15.0 took on the unchanged projects, on two idle cores. */
const PEER_MS = { cli: 6500, api: 14_200, lib: 4700 };
const SAMPLES = 5;

export default function check(scratch) {
  const results = Object.entries(PEER_MS).map(([name, peer]) => {
    const { cwd, verdict } = proofProject(scratch, name);
    const once = (sample) => {
      // A tree of its own each time, so that only the reference is cached.
      writeFileSync(join(cwd, 'NOTES.md'), String(sample));
      if (verdict() !== 'same') throw new Error(`${name} was not the same`);
    };
    once('first');
    const ms = median(Array.from({ length: SAMPLES }, (_, sample) => timed(() => once(sample))));
    return { share: ms / peer, text: `${name} ${(ms / 1000).toFixed(2)} s against ${peer / 1000} s` };
  });
  const value = Math.max(...results.map(({ share }) => share));
  return {
    what: 'check with a cached reference, at worst',
    value,
    limit: 0.25,
    unit: " of staysfixed's time",
    detail: results.map(({ text }) => text).join(', '),
  };
}
