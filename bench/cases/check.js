import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, timed } from '../measure.js';
import { proofProject } from '../proof-project.js';
import { staysfixedProject } from '../staysfixed.js';

/** What staysfixed 0.15.0 took on two idle cores, for when there is none to measure. */
const STATED_MS = { cli: 6500, api: 14_200, lib: 4700 };
const SAMPLES = 5;

export default function check(scratch) {
  const results = Object.entries(STATED_MS).map(([name, stated]) => {
    const [ours, theirs] = [proofProject(scratch, name), staysfixedProject(scratch, name)];
    const pair = (sample) => {
      // A tree of its own each time, so that only the reference is cached.
      for (const { cwd } of [ours, theirs ?? ours]) writeFileSync(join(cwd, 'NOTES.md'), String(sample));
      const must = (isRight, fault) => isRight || fail(`${name}: ${fault}`);
      return [
        timed(() => must(ours.verdict() === 'same', 'it was not the same')),
        theirs ? timed(() => must(theirs.check().coverage.journeys > 1, 'staysfixed ran no journey')) : stated,
      ];
    };
    pair('first');
    const pairs = Array.from({ length: SAMPLES }, (_, sample) => pair(sample));
    const [ms, peer] = [0, 1].map((side) => median(pairs.map((each) => each[side])));
    const text = `${name} ${(ms / 1000).toFixed(2)} s against ${theirs ? '' : 'a stated '}${(peer / 1000).toFixed(2)} s`;
    return { share: ms / peer, text };
  });
  return {
    what: 'check with a cached reference, at worst',
    value: Math.max(...results.map(({ share }) => share)),
    limit: 0.25,
    unit: " of staysfixed's time",
    detail: results.map(({ text }) => text).join(', '),
  };
}

function fail(message) {
  throw new Error(message);
}
