import * as z from 'zod';
import {
  anyText,
  count,
  duration,
  flag,
  type Given,
  list,
  mapping,
  oneOf,
  pattern,
  positiveDuration,
  size,
  text,
  variables,
} from '../fields.ts';

const portNumber = count(1).refine((port) => port < 65536, 'must be a port, from 1 to 65535');

/** `true` is the service's own `$PORT`. */
const anyPort = z.union([portNumber, flag.refine(Boolean)], "must be true, for $PORT, or a port's number");

const http = text.refine(
  (value) => /^(\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\]):\d+(\/|$))\S*$/.test(value),
  'must be a path such as /health, or an address such as http://localhost:3000/health',
);

const forward = anyText.refine((value) => {
  const [, ...ports] = /^(\d+)(?::(?:(?:[\w.-]+|\[[\da-f:]+\]):)?(\d+))?$/i.exec(value) ?? [''];
  return ports.length > 0 && ports.every((port = '1') => Number(port) > 0 && Number(port) < 65536);
}, 'must be PORT, LISTEN:PORT or LISTEN:HOST:PORT');

const waits = list(duration).refine((each) => each.length > 0, 'must hold at least one duration');

const ssh = mapping({
  host: text.refine((host) => /^[^-\s]\S*$/.test(host), 'must be a host as ssh takes it, such as me@vm'),
  remote: list(forward).default([]),
  local: list(forward).default([]),
  port: portNumber.optional(),
  identity: text.optional(),
  args: list(anyText).default([]),
}).refine(({ remote, local }) => remote.length + local.length > 0, 'needs a "remote" or a "local" port');

export const serviceShape = {
  run: z.union([text, z.array(anyText).min(1)], 'must be a shell command, or a list of a program and its arguments'),
  ssh,
  cwd: text,
  env: variables,
  port: portNumber,
  needs: list(text),
  ready: mapping({
    port: anyPort.optional(),
    http: http.optional(),
    log: pattern.optional(),
    alive: duration.optional(),
    timeout: positiveDuration.optional(),
  }),
  live: mapping({
    http: http.optional(),
    port: anyPort.optional(),
    every: positiveDuration.default(10_000),
    timeout: positiveDuration.default(5000),
    failures: count(1).default(3),
  }).refine(({ http, port }) => http !== undefined || port !== undefined, 'needs "http" or "port"'),
  backoff: waits,
  stuckBackoff: waits,
  stuckAfter: count(1),
  provenAfter: duration,
  errors: list(mapping({ match: pattern, class: oneOf('fatal', 'stuck', 'transient'), remedy: text.optional() })),
  grace: duration,
  logSize: size.refine((bytes) => bytes >= 1000, 'must be at least 1kB'),
  files: mapping({
    from: text,
    to: text,
    build: text.optional(),
    passive: list(text).default([]),
    exclude: list(text).default(['.git', 'node_modules']),
    stopFirst: flag.optional(),
  }),
};

export type ServiceSettings = Given<typeof serviceShape>;
