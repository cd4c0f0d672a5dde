import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from '../../src/proof/compare.ts';
import { maskClock } from '../../src/proof/noise/clock.ts';
import { learn } from '../../src/proof/noise/learn.ts';
import { maskStacks } from '../../src/proof/noise/normalise.ts';

test.for([
  ['a count beside an id', ['run a1f3 rows: 3', 'run 9c2e rows: 3'], 'run ffe0 rows: 3', 'run ffe0 rows: 0'],
  ['a count joined to an id', ['job-a1f3/3', 'job-9c2e/3'], 'job-77b1/3', 'job-77b1/4'],
  [
    'a steady duration beside a varying one',
    ['took 12ms of 30s', 'took 9ms of 30s'],
    'took 140ms of 30s',
    'took 9ms of 3s',
  ],
  ['an id that breaks', ['id=a1f3', 'id=9c2e'], 'id=x_Y-2', 'id=undefined'],
  ['a number that stops being one', ['load 0.5', 'load 12'], 'load 3e-7', 'load high'],
  ['padding', ['pid  12 ok', 'pid 345 ok'], 'pid   7 ok', 'pid   7 no'],
  ['lines in any order', ['a done\nb done', 'b done\na done'], 'b done\na done', 'a done\nc done'],
  ['such lines beside a noisy one', ['id x-1 n 3\na\nb', 'id yz n 3\nb\na'], 'id q n 3\nb\na', 'id q n 4\na\nb'],
  ['a varying number of lines', ['start\nwait\nsum 5', 'start\nsum 5'], 'start\nwait\nwait\nsum 5', 'start\nsum 6'],
  ['repeated lines, but no new one', ['try\nsum 5', 'try\ntry\nsum 5'], 'try\ntry\ntry\nsum 5', 'try\nlost\nsum 5'],
  ['repeated lines, but no new order', ['a\ntry\nb', 'a\ntry\ntry\nb'], 'a\ntry\ntry\ntry\nb', 'b\ntry\na'],
  ['an expiry', ['until <now+30.120s>', 'until <now+30.450s>'], 'until <now+32.001s>', 'until <now+3.200s>'],
  ['a varying phrase', ['tip: eat well. sum 5', 'tip: sleep. sum 5'], 'tip: go for a walk. sum 5', 'tip: sleep. sum 6'],
])('noise is learned around %s', ([, samples, harmless, broken]) => {
  const { accepts } = learn(samples);
  expect([accepts(harmless), accepts(broken)]).toEqual([true, false]);
});

test('whatever was seen is accepted', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b7', '12', '.', '-', ' ', '  ', '\n', ':', 'null'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), (samples) => {
      expect(samples.filter((sample) => !learn(samples).accepts(sample))).toEqual([]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("only the run's own time, and only a stack's frames, are masked beforehand", () => {
  const now = Date.parse('2030-01-02T03:04:05Z');
  expect(maskClock(`2030-01-02T03:04:05.100Z ${now} 2030-01-01T00:00:00Z`, now, now + 500)).toBe(
    '<now> <now in milliseconds> 2030-01-01T00:00:00Z',
  );
  expect(
    maskClock(`at-2030-01-02T03-04-05-100Z.txt ${now / 1000 + 30} 23:00:00 2030-02-01T00:00:00Z`, now, now + 500),
  ).toBe('at-<now>.txt <now+30.000s in seconds> 23:00:00 2030-02-01T00:00:00Z');
  expect(maskStacks('a.py:7: UserWarning: old\n  warn("old")\nbye')).toBe('a.py: UserWarning: old\nbye');
  expect(maskStacks('Error: no\n    at f (<project>/a.js:1:2)\n    at <project>/b.js:3:4\nbye')).toBe(
    'Error: no\n<stack>\nbye',
  );
});

test.for([
  ['a steady difference', { before: 'aaa', after: 'bbb' }, 'differs'],
  ['a value that drifted in the cache', { earlier: 'aaa', before: 'bbb', after: 'bbb' }, 'same'],
  ['a difference beside such a drift', { earlier: 'aaa', before: 'bbb', after: 'ccc' }, 'differs'],
  ['a slow value that the change varies in too', { earlier: 'aaa', before: 'bbb', after: 'cdc' }, 'same'],
  ['new instability', { before: 'aaaaa', after: 'abaca' }, 'newly unstable'],
  ['a single stray', { before: 'aaaaa', after: 'abaaa' }, 'flaky'],
  ['an unsteady reference', { before: 'abc', after: 'abc' }, 'doubt'],
])('%s is judged so', ([, letters, expected]) => {
  const runs = (text = '') => [...text].map((stdout) => ({ facts: { stdout } }));
  const unit = { isVital: () => false, explain: (_, differences) => [{ differences }] };
  const { explanations, flake, doubt } = compare(unit, 'j', {
    earlier: runs(letters.earlier),
    before: runs(letters.before),
    after: runs(letters.after),
  });
  const difference = explanations[0]?.differences[0];
  expect(
    difference
      ? difference.isNewlyUnstable
        ? 'newly unstable'
        : 'differs'
      : doubt
        ? 'doubt'
        : flake
          ? 'flaky'
          : 'same',
  ).toBe(expected);
});
