import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { startBoard } from '../support/board.js';
import { test } from '../support/world.js';

test("the board answers only its own pages' requests with the token, and serves nothing but the state", async ({
  world,
}) => {
  await world.run([{ id: 'a', run: 'printf "\\033]0;title\\007plain"' }]);
  const { port, token } = await startBoard(world);
  const bearer = { authorization: `Bearer ${token}` };
  const send = (path, headers = bearer, body = undefined) =>
    new Promise((resolve) => {
      const options = { host: '127.0.0.1', port, path, headers, method: body ? 'POST' : 'GET' };
      request(options, async (answer) =>
        resolve({ status: answer.statusCode, headers: answer.headers, text: await text(answer) }),
      ).end(JSON.stringify(body));
    });
  const statuses = (...requests) => Promise.all(requests.map(async (each) => (await send(...each)).status));

  const page = await send(`/?token=${token}`, {});
  const cookie = page.headers['set-cookie'][0].split(';')[0];
  expect([page.headers['content-security-policy'], cookie.includes(token)]).toEqual([
    expect.stringMatching(/^default-src 'none'(?!.*unsafe)/),
    false,
  ]);
  expect(await statuses(['/', {}], ['/api/home', {}], ['/api/home', { cookie }], ['/start', { cookie }])).toEqual([
    401, 401, 401, 200,
  ]);
  const foreign = [{ host: `example.com:${port}` }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }];
  expect(await statuses(...foreign.map((headers) => ['/api/home', { ...bearer, ...headers }]))).toEqual([
    403, 403, 403,
  ]);

  const base = `/api/p/${JSON.parse((await send('/api/home')).text).waves[0].project.id}`;
  const { code: _, lane: __, ...status } = await world.status();
  expect(JSON.parse((await send(`${base}/waves/plan`)).text).status).toEqual(status);
  expect(JSON.parse((await send(`${base}/waves/plan/a/transcript`)).text).tabs.transcript.lines.at(-1).text).toBe(
    'plain',
  );
  const outside = [
    '/api/pictures/..%2f..%2fgc.stamp',
    '/api/p/..%2f../check',
    `${base}/waves/..%2fwaves%2fplan`,
    `${base}/waves/plan/..%2f/gate`,
  ];
  expect(await statuses(...outside.map((path) => [path]), [`${base}/waves`, bearer, { plan: '../plan.yaml' }])).toEqual(
    Array(5).fill(404),
  );
  expect((await send(`${base}/waves/plan/resume?token=${token}`, {}, {})).status).toBe(401);
});
