import type { Fault } from './types.ts';

export type FaultClass = 'auth' | 'billing' | 'context' | 'quota' | 'rate-limit' | 'provider' | 'network' | 'budget';

/** The first that matches wins, so each row may assume that those above it did not. */
const WORDINGS: [FaultClass, RegExp][] = [
  ['budget', /error_max_budget/],
  [
    'context',
    /prompt.is.too.long|context.(length|overflow)|ContextOverflow|(exceeds?|ran out of room in) the (model's )?context window/i,
  ],
  ['context', /input token count.*exceeds|maximum context|request_too_large/i],
  // A conversation that the CLI no longer has is mended in the same way as one that is full.
  [
    'context',
    /no (conversation|session|rollout) found|session not found|invalid session identifier|no previous sessions found/i,
  ],
  ['provider', /no capacity available|model is at capacity/i],
  // Gemini words a wait of a few seconds like an exhausted quota, and a per-minute limit like an unpaid bill.
  [
    'rate-limit',
    /quota will reset after (\d\d?(\.\d+)?s|[\d.]+ms)\b|exceeded your current quota.*retry in [\d.]+m?s\b/is,
  ],
  [
    'quota',
    /usage.limit|hit your (?!rate)(\w+ ){0,3}limit|(\d-hour|session|daily|weekly|monthly) limit|out of (extra )?usage/i,
  ],
  [
    'quota',
    /usage exceeded|exhausted your (capacity|daily quota)|quota will reset|wait for limits to reset|QUOTA_EXHAUSTED/i,
  ],
  [
    'billing',
    /billing_error|credit balance|insufficient.(quota|credits?|balance|funds)|plan and billing|payment required|no payment method/i,
  ],
  [
    'auth',
    /authentication.(failed|error)|invalid.(x-)?api.key|incorrect api key|api key (is )?(not valid|invalid|missing|expired)|no api key/i,
  ],
  [
    'auth',
    /invalid authentication|UNAUTHENTICATED|ProviderAuthError|not (logged|signed) in|run \/login|(log|sign) in again/i,
  ],
  [
    'auth',
    /token (has )?(expired|been revoked)|set an auth method|missing environment variable.*(KEY|TOKEN)|401 Unauthorized/i,
  ],
  ['rate-limit', /rate.?limit|too many requests|RESOURCE_EXHAUSTED|resource has been exhausted/i],
  [
    'provider',
    /overloaded|high demand|server.error|internal error encountered|service unavailable|bad gateway|gateway time-?out/i,
  ],
];

/** Two copies of opencode that start together fight over its database. The loser need only try again. */
const BUSY = /database is locked|SQLITE_BUSY/;

const NETWORK =
  /\bE(CONN[A-Z]+|TIMEDOUT|NOTFOUND|AI_AGAIN|(NET|HOST)UNREACH)\b|connection (error|failed|refused|reset)|(unable to|cannot) connect|fetch failed|waiting for network|network error|error sending request|socket hang up|stream disconnected|request timed out/i;

/** A number counts as an HTTP status only where a CLI would put one. */
const STATUS =
  /(?:^(?=\d{3} (?:[{<(]|status code|[a-z]+_|unknown$))|\bstatus(?: code)?:? |\bAPI error:? \(?|\bHTTP(?:\/[\d.]+)? |"code": ?)([45]\d\d)\b/i;

/** Stack frames, test reports and failed tools may pass through an agent's stderr. They are not its own errors. */
const NOT_THE_AGENTS =
  /^\s+at |\bassert|^\W*(warn|expected\b)|\bexpect\(|\bexpected .*\b(to (be|equal|have)|but|got|received)\b|\d passed|^Attempt \d+ failed|^\s*(FAIL|PASS|not ok|ok|✓|✗|×)\s|executing tool|tools?::|\bmcp\b|\bhook\b/i;

/** Options, paths and file names, in which "rate-limit" is only a name. */
const NAMES_ONLY = /(?<!\S)['"]?(--\S+|(?!\/login\b|HTTP\/)[\w.-]*\/[\w./-]+\S*|[\w-]+\.[a-z]{1,4}\b)/g;
/** An error of no known kind that comes later is what the CLI really ended on. */
const ANY_ERROR = /^(\w+Error|panic|thread .* panicked)\b/;

export function classify({ text, code = '', status, delayMs = 0 }: Fault): FaultClass | undefined {
  const said = `${text}\n${code}`;
  const worded = WORDINGS.find(([, wording]) => wording.test(said))?.[0];
  const known = worded ?? byStatus(status ?? Number(STATUS.exec(text)?.[1]));
  if (known) return known;
  if (BUSY.test(said)) return 'provider';
  // However it is worded, only a limit makes a CLI sleep that long.
  return NETWORK.test(said) ? 'network' : delayMs > 60_000 ? 'rate-limit' : undefined;
}

/** The error that a failed CLI ended its stderr with, if that is of a known kind. */
export function faultInStderr(tail: string): Fault | undefined {
  const lines = tail.split('\n').flatMap((line) => (NOT_THE_AGENTS.test(line) ? [] : line.trim()));
  const isKnown = (line: string) => classify({ text: line.replace(NAMES_ONLY, '') }) !== undefined;
  const index = lines.findLastIndex((line) => isKnown(line) || ANY_ERROR.test(line));
  const [line = '', next = ''] = index < 0 ? [] : lines.slice(index, index + 2);
  // The time of a reset may stand on the next line.
  return isKnown(line) ? { text: /\b(resets?|again|retry)\b/i.test(next) ? `${line} ${next}` : line } : undefined;
}

function byStatus(status: number): FaultClass | undefined {
  if (status >= 500) return 'provider';
  return ({ 401: 'auth', 402: 'billing', 408: 'network', 413: 'context', 429: 'rate-limit' } as const)[status];
}
