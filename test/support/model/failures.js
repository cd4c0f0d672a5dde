const RPC = 'type.googleapis.com/google.rpc.';
const UNIFIED = 'anthropic-ratelimit-unified';

/** A provider's error reply as [status, body, headers]. `seconds` is how long a limit lasts. */
export function failure(api, kind, seconds = 3) {
  const resetsAt = Math.ceil(Date.now() / 1000) + seconds;
  const table = { anthropic, gemini }[api] ?? openai;
  return table(seconds, resetsAt)[kind];
}

function anthropic(seconds, resetsAt) {
  const reply = (status, type, message, headers) => [status, { type: 'error', error: { type, message } }, headers];
  return {
    auth: reply(401, 'authentication_error', 'invalid x-api-key'),
    'rate-limit': reply(429, 'rate_limit_error', 'This request would exceed the rate limit for your organization.', {
      'retry-after': seconds,
    }),
    quota: reply(
      429,
      'rate_limit_error',
      "This request would exceed your account's rate limit. Please try again later.",
      {
        'retry-after': seconds,
        [`${UNIFIED}-status`]: 'rejected',
        [`${UNIFIED}-reset`]: resetsAt,
        [`${UNIFIED}-representative-claim`]: 'five_hour',
        [`${UNIFIED}-overage-status`]: 'rejected',
      },
    ),
    billing: reply(400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
    server: reply(500, 'api_error', 'Internal server error'),
    context: reply(400, 'invalid_request_error', 'prompt is too long: 250000 tokens > 200000 maximum'),
  };
}

function openai(seconds, resetsAt) {
  const reply = (status, type, code, message, headers, more) => [
    status,
    { error: { message, type, code, ...more } },
    headers,
  ];
  return {
    auth: reply(401, 'invalid_request_error', 'invalid_api_key', 'Incorrect API key provided: dummy.'),
    'rate-limit': reply(
      429,
      'requests',
      'rate_limit_exceeded',
      `Rate limit reached. Please try again in ${seconds}s.`,
      {
        'retry-after': seconds,
      },
    ),
    quota: reply(
      429,
      'usage_limit_reached',
      undefined,
      'The usage limit has been reached',
      {},
      {
        plan_type: 'plus',
        resets_at: resetsAt,
        resets_in_seconds: seconds,
      },
    ),
    billing: reply(
      429,
      'insufficient_quota',
      'insufficient_quota',
      'You exceeded your current quota, please check your plan and billing details.',
    ),
    server: reply(500, 'server_error', null, 'The server had an error while processing your request.'),
    context: reply(
      400,
      'invalid_request_error',
      'context_length_exceeded',
      'Your input exceeds the context window of this model.',
    ),
  };
}

function gemini(seconds) {
  const reply = (code, status, message, details) => [code, { error: { code, message, status, details } }];
  const retryInfo = { '@type': `${RPC}RetryInfo`, retryDelay: `${seconds}s` };
  return {
    auth: reply(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.'),
    'rate-limit': reply(429, 'RESOURCE_EXHAUSTED', `Resource has been exhausted. Please retry in ${seconds}s.`, [
      retryInfo,
    ]),
    quota: reply(
      429,
      'RESOURCE_EXHAUSTED',
      `You have exhausted your capacity on this model. Your quota will reset after ${seconds}s.`,
      [{ '@type': `${RPC}ErrorInfo`, reason: 'QUOTA_EXHAUSTED', domain: 'cloudcode-pa.googleapis.com' }, retryInfo],
    ),
    server: reply(500, 'INTERNAL', 'Internal error encountered.'),
    context: reply(
      400,
      'INVALID_ARGUMENT',
      'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    ),
  };
}
