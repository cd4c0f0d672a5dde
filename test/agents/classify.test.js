import { expect, test } from 'vitest';
import { classify, faultInStderr } from '../../src/agents/classify.ts';

const WORDINGS = {
  quota: [
    "You've hit your session limit · resets 2:30pm (Pacific/Auckland)",
    "You've hit your weekly limit · resets Sep 15 at 7pm",
    "You've hit your limit · resets 2pm (Asia/Shanghai)",
    "You're out of extra usage · resets 5pm (America/Los_Angeles)",
    'Opus weekly limit reached ∙ resets Oct 31, 9am',
    'Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).',
    'Claude AI usage limit reached|1760004000',
    'You’ve hit your usage limit. Upgrade to Pro, visit settings to purchase more credits or try again at 1:06 PM.',
    "You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.",
    'Upgrade to Pro, or wait for limits to reset (every 5h and every week.).',
    'You have exhausted your capacity on this model. Your quota will reset after 8h44m7s.',
    'You have exhausted your capacity on this model. Your quota will reset after 10800s.',
    'You have exhausted your daily quota on this model.',
    'Codex error: {"type":"error","error":{"type":"usage_limit_reached","resets_at":1777936568}}',
    'You have hit your ChatGPT usage limit (plus plan). Try again in ~12 min.',
    'weekly usage limit reached. It will reset in 5 days 10 hours.',
    'Free usage exceeded, subscribe to Go',
    'Monthly usage limit reached',
  ],
  'rate-limit': [
    'You have exhausted your capacity on this model. Your quota will reset after 0s.',
    'You exceeded your current quota, please check your plan and billing details. Please retry in 12.5s.',
    'API Error: Request rejected (429) · This request would exceed the rate limit for your organization.',
    'exceeded retry limit, last status: 429 Too Many Requests',
  ],
  auth: [
    'Invalid API key · Fix external API key',
    'unexpected status 401 Unauthorized',
    '[API Error: Request had invalid authentication credentials.]',
  ],
  billing: ['Credit balance is too low', 'Quota exceeded. Check your plan and billing details.'],
  provider: [
    'No capacity available for model gemini-3-flash-preview on the server',
    'Selected model is at capacity. Please try a different model.',
    'We’re currently experiencing high demand, which may cause temporary errors.',
    '529 {"type":"error"}',
  ],
  network: ['Reconnecting... waiting for network', 'connect ECONNREFUSED 127.0.0.1:9', 'Connection error.'],
  context: [
    'Prompt is too long',
    "Codex ran out of room in the model's context window.",
    'The input token count (1200000) exceeds the maximum',
  ],
};

const rows = Object.entries(WORDINGS).flatMap(([kind, texts]) => texts.map((text) => [kind, text]));

test.for(rows)('%s: %s', ([kind, text]) => {
  expect(classify({ text })).toBe(kind);
  expect(classify(faultInStderr(`Loading.\n${text}\n    at run (cli.js:401:5)\n`))).toBe(kind);
});

test.for([
  [{ status: 429, text: 'No capacity available for model x' }, 'provider'],
  [{ status: 429, code: 'insufficient_quota' }, 'billing'],
  [{ status: 402 }, 'billing'],
  [{ code: 'error_max_budget_usd' }, 'budget'],
  [{ delayMs: 3_600_000 }, 'rate-limit'],
  [{ status: 400, delayMs: 2000 }, undefined],
])('the fields %j mean %s', ([fields, kind]) => {
  expect(classify({ text: 'No.', ...fields })).toBe(kind);
});

test.for(['SyntaxError on line 401', 'expected 500 to be 200', 'wrote 429 files', 'exit code 503'])(
  '"%s" means nothing',
  (text) => {
    expect(classify({ text })).toBeUndefined();
  },
);

test.for([
  'AssertionError: expected status 500 to be 200',
  'FAIL test/rate-limit.test.js',
  'not ok 3 - answers 401 Unauthorized',
  'Error executing tool web_fetch: 429 Too Many Requests',
  'ERROR codex_core::tools::router: connect ECONNREFUSED',
  'MCP server "docs": not logged in',
  '    at rateLimit (server.js:429:1)',
  '429 passing',
  '500 files changed',
])('on stderr, "%s" is not the error of the agent', (line) => {
  expect(faultInStderr(line)).toBeUndefined();
});

test.for([
  ['Warning: telemetry export failed: ECONNREFUSED\nTypeError: cannot read x', undefined],
  ['Attempt 1 failed with status 429. Retrying', undefined],
  ["error: unknown option '--rate-limit'", undefined],
  ["EACCES: permission denied, open 'src/rate-limit.ts'", undefined],
  ['Rate limit test: 3 passed', undefined],
  ['ENOENT /proj/server_error.log', undefined],
  ['Error: 429 Too Many Requests, expected to reset in 2h', 'rate-limit'],
  ['Not signed in. Please run /login', 'auth'],
  ['Error: Unexpected error\ndatabase is locked', 'provider'],
])('a stderr of %j ends on %s', ([tail, expected]) => {
  const fault = faultInStderr(tail);
  expect(fault && classify(fault)).toBe(expected);
});
