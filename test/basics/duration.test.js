import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/basics/duration.ts';

test.for([
  ['500ms', 500],
  ['90s', 90_000],
  ['15m', 900_000],
  ['1h30m', 5_400_000],
  ['1h 30m', 5_400_000],
  ['1.5', 1500],
  [2, 2000],
  ['28d', 2_419_200_000],
])('%s is %i ms', ([text, ms]) => expect(parseDuration(text)).toBe(ms));

test.for(['', 'soon', '5 minutes', '-1s', '1h30', 'm', '1,5s'])('"%s" is no duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test.for([
  [40, '40ms'],
  [1250, '1.3s'],
  [59_700, '1m'],
  [5_430_000, '1h30m'],
  [90_000_000, '1d1h'],
])('%i ms reads as %s', ([ms, text]) => {
  expect(formatDuration(ms)).toBe(text);
});
