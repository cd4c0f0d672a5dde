import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resetTime } from '../../src/agents/reset-time.ts';

function read(text, now = '2026-09-10T10:00:00Z', zone = 'Europe/Berlin', fields = {}) {
  const time = resetTime({ text, ...fields }, Date.parse(now), zone);
  return time && new Date(time).toISOString().replace('.000', '');
}

test.for([
  ["You've hit your session limit · resets 2:30pm (Pacific/Auckland)", '2026-09-11T02:30:00Z'],
  ["You've hit your session limit · resets 3pm (America/Bogota)", '2026-09-10T20:00:00Z'],
  ['resets 12am (America/Argentina/Buenos_Aires)', '2026-09-11T03:00:00Z'],
  ['Your limit will reset at 1pm (Etc/GMT+5).', '2026-09-10T18:00:00Z'],
  ['weekly limit · resets Sep 15 at 7pm', '2026-09-15T17:00:00Z'],
  ['weekly limit reached ∙ resets Oct 31, 9am', '2026-10-31T08:00:00Z'],
  ['weekly limit reached ∙ resets Oct 24', '2026-10-23T22:00:00Z'],
  ['resets Jan 2, 9am (UTC)', '2027-01-02T09:00:00Z'],
  ['resets Mon 9am', '2026-09-14T07:00:00Z'],
  ['usage limit reached|1790000000', '2026-09-21T14:13:20Z'],
  ['or try again at 1:06\u202fPM.', '2026-09-10T11:06:00Z'],
  ['or try again at 11:06 AM.', '2026-09-11T09:06:00Z'],
  ['or try again at 11:59 AM.', '2026-09-10T09:59:00Z'],
  ['or try again at Oct 5th, 2026 8:19 PM.', '2026-10-05T18:19:00Z'],
  ['Try again in 4 days 20 hours 9 minutes.', '2026-09-15T06:09:00Z'],
  ['Your quota will reset after 8h44m7s.', '2026-09-10T18:44:07Z'],
  ['Try again in ~90 min.', '2026-09-10T11:30:00Z'],
  ['Please retry in 1.5s.', '2026-09-10T10:00:01.500Z'],
  ['It will reset in 5 days 10 hours. To continue', '2026-09-15T20:00:00Z'],
  ['{"resets_in_seconds":5,"resets_at":1790000000}', '2026-09-21T14:13:20Z'],
  ['resets at 2026-09-12 08:00:00 UTC', '2026-09-12T08:00:00Z'],
  ['resets 11pm (UTC+8)', '2026-09-10T15:00:00Z'],
  ['resets 11pm GMT+8', '2026-09-10T15:00:00Z'],
  ['resets 3pm PDT', '2026-09-10T22:00:00Z'],
  ['resets 3pm but only then', '2026-09-10T13:00:00Z'],
  ['resets 2 Oct at 9am', '2026-10-02T07:00:00Z'],
  ['You will regain access on 2027-01-01 at 00:00 UTC.', '2027-01-01T00:00:00Z'],
  ['Retry-After: Fri, 11 Sep 2026 18:00:00 GMT', '2026-09-11T18:00:00Z'],
  ['Please wait 45 minutes', '2026-09-10T10:45:00Z'],
  ['Try again in an hour', '2026-09-10T11:00:00Z'],
  ['Try again in 99999999999 days', undefined],
  ['wait for limits to reset (every 5h and every week.).', undefined],
  ['You have exhausted your daily quota on this model.', undefined],
  ['limit of 50 requests per minute. Please try again later.', undefined],
])('%s', ([text, expected]) => expect(read(text)).toBe(expected));

test.for([
  ['as the clocks go forward', '2026-03-07T20:00:00Z', '9am', '2026-03-08T13:00:00Z'],
  ['in the hour that is skipped', '2026-03-08T05:00:00Z', '2:30am', '2026-03-08T07:30:00Z'],
  ['as the clocks go back', '2026-10-31T20:00:00Z', '9am', '2026-11-01T14:00:00Z'],
  ['in the hour that comes twice, the first time', '2026-11-01T05:00:00Z', '1:30am', '2026-11-01T05:30:00Z'],
  ['in the hour that comes twice, the second time', '2026-11-01T06:00:00Z', '1:30am', '2026-11-01T06:30:00Z'],
])('a time is right %s', ([, now, time, expected]) =>
  expect(read(`resets ${time} (America/New_York)`, now)).toBe(expected),
);

test('a structured field comes before the text', () => {
  expect(read('resets 3pm (UTC)', undefined, undefined, { resetAt: 1790000000000 })).toBe('2026-09-21T14:13:20Z');
});

test('any moment of the next 22 hours is read back from its clock time, in any zone', () => {
  const zones = fc.constantFrom('America/New_York', 'Europe/London', 'Asia/Kathmandu', 'Pacific/Chatham', 'UTC');
  fc.assert(
    fc.property(
      zones,
      fc.integer({ min: 29e6, max: 31e6 }),
      fc.integer({ min: 70, max: 1320 }),
      (timeZone, minute, ahead) => {
        const [now, reset] = [minute * 60_000, (minute + ahead) * 60_000];
        const clock = new Date(reset).toLocaleTimeString('en-US', { timeZone, hour: 'numeric', minute: '2-digit' });
        expect(resetTime({ text: `resets ${clock} (${timeZone})` }, now)).toBe(reset);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
