import { once } from 'node:events';
import { createServer } from 'node:net';
import { leasePort } from '../../src/job/port.ts';
import { until } from './world.js';

/** A server on $PORT that answers with its pid, and ends by itself. /hang makes it hang. */
export const SERVER = `
  require('node:http').createServer((request, response) => {
    if (request.url === '/hang') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50000);
    response.end(process.env.ANSWER ?? String(process.pid));
  }).listen(process.env.PORT, '127.0.0.1', () => console.log('listening'));
  setTimeout(process.exit, 55000);`;

/** Writes nightlane.yaml and server.cjs, and gives the ways to drive services. */
export function withServices(world, services, config) {
  world.write('server.cjs', SERVER);
  world.write('nightlane.yaml', { services, ...config });
  const run = async (...args) => {
    const { code, stdout, stderr } = await world.nightlane('service', ...args, '--json');
    const result = JSON.parse(stdout);
    return { code, stderr, ...result, ...Object.fromEntries(result.services?.map((each) => [each.name, each]) ?? []) };
  };
  const status = async (name) => (await run('status'))[name];
  const reaches = (name, condition) => until(async () => [await status(name)].find(condition));
  return { run, status, reaches };
}

export async function freePort(world) {
  const lease = await leasePort(world.root);
  lease.release();
  return lease.port;
}

/** Holds a port until the result is called. */
export async function holdPort(port) {
  const server = createServer((socket) => socket.destroy())
    .listen(port, '127.0.0.1')
    .unref();
  await once(server, 'listening');
  return () => once(server.close(), 'close');
}

export const answerAt = async (port) =>
  (await fetch(`http://127.0.0.1:${port}`, { headers: { connection: 'close' } })).text();
