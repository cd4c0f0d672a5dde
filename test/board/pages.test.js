import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect } from 'vitest';
import { launchBrowser, openPage, startBoard } from '../support/board.js';
import { withFakeClaude } from '../support/fake-agent.js';
import { withServices } from '../support/services.js';
import { BIN, needPrograms, test, until, waitFor } from '../support/world.js';

const browser = existsSync(join(BIN, 'chromium')) && launchBrowser();
afterAll(async () => (await browser)?.close?.());

async function open(world, skip, options) {
  needPrograms({ skip }, 'chromium');
  const board = await startBoard(world);
  return { ...board, ...(await openPage(await browser, board.url, options)) };
}

describe('the board', () => {
  test('starts a plan, edits its needs, follows it live and stops it', async ({ world, skip }) => {
    const go = world.flag('go');
    const hostile = '<img src=x onerror=alert(1)>';
    const lanes = [
      { id: 'first', run: `echo '${hostile}'; ${waitFor(go)}; echo later on; sleep 50` },
      { id: 'second', needs: ['first'], run: 'true' },
      { id: 'third', needs: ['second'], run: 'true' },
    ];
    world.write('evening.yaml', { lanes });
    const { page, faults, sees, press, follow } = await open(world, skip);
    await sees('No wave has run yet');
    await page.keyboard.press('n');
    await page.getByLabel('Name of the wave').fill('No Good');
    await press('Start');
    await sees('cannot name a wave');
    await page.getByLabel('Name of the wave').fill('');
    await press('Start');

    await follow('second: waiting');
    await press('Edit needs…');
    expect(await page.getByRole('checkbox', { name: 'third' }).isDisabled()).toBe(true);
    await page.getByRole('checkbox', { name: 'first' }).uncheck();
    await press('Edit needs');
    await until(async () => (await world.status('evening')).lane.third.state === 'done');

    await page.locator('dialog').waitFor({ state: 'detached' });
    await page.keyboard.press('u');
    await page.getByRole('link', { name: 'third: done' }).waitFor();
    await page.keyboard.press('j');
    await page.keyboard.press('Enter');
    await page.getByLabel('Transcript').getByText(hostile).waitFor();
    await page.reload();
    go.raise();
    await page.getByLabel('Transcript').getByText('later on').waitFor();
    await follow('processes');
    await page.getByText('sleep 50', { exact: true }).waitFor();
    await press('Stop…');
    await press('Stop');
    await sees('it was stopped');
    expect([(await world.status('evening')).state, page.url(), faults]).toEqual([
      'failed',
      expect.stringMatching(/evening\/first\/processes$/),
      [],
    ]);
  });

  test('puts first what needs a person, who can approve, deny and retry with a note', async ({ world, skip }) => {
    const go = world.flag('go');
    const agent = withFakeClaude(
      world,
      `await begin();
      if (call === 1) { await sh(${JSON.stringify(waitFor(go))}); await bash('echo one > f'); await bash('echo two > f'); }
      else fs.writeFileSync('f', 'mended');
      await succeed();`,
      { gate: { mode: 'confirm' } },
    );
    await world.run(
      [{ id: 'a', write: true, agent: 'claude', prompt: 'Go.', attempts: 1, accept: 'cat f; grep -q mended f' }],
      {},
      '--detach',
    );
    const { page, faults, sees, press, follow } = await open(world, skip, {
      viewport: { width: 375, height: 700 },
      colorScheme: 'dark',
    });
    await sees('1 running');
    go.raise();
    await sees('echo one > f');
    await press('Approve');
    await sees('echo two > f');
    await press('Deny');
    await sees('exited with code 1');
    expect(await page.title()).toContain('(1)');

    await follow('plan/a');
    for (const [tab, text] of Object.entries({
      diff: '+one',
      acceptance: 'exited with code 1',
      gate: 'echo two',
      policy: 'confirm',
      check: 'not been checked',
    })) {
      await follow(tab);
      await sees(text);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    }
    await press('Retry with a note…');
    await page.getByLabel('Note', { exact: true }).fill('Mend it.');
    await press('Retry with a note');
    await until(() => agent.calls()[1]);
    expect([agent.calls()[1].prompt, (await world.wait()).state, faults]).toEqual([
      expect.stringContaining('Mend it.'),
      'done',
      [],
    ]);
  });

  test("shows a finding's pictures and waives it, and controls a service", async ({ world, skip }) => {
    const check = { servers: [{ name: 'site', start: 'node site.cjs', pages: ['/'] }] };
    const { run } = withServices(world, { web: { run: 'node server.cjs', ready: { port: true } } }, { check });
    const site = (colour) =>
      `require('http').createServer((_, r) => r.setHeader('content-type', 'text/html').end('<h1 style="background:${colour}">Shop</h1>')).listen(process.env.PORT, '127.0.0.1')`;
    world.commit({ 'site.cjs': site('white') });
    world.write('site.cjs', site('red'));
    const { page, sees, press, follow } = await open(world, skip);
    await Promise.all([world.nightlane('check'), run('up')]);
    await follow('The last check');
    await page.waitForFunction(
      () => [...document.querySelectorAll('figure img')].filter((image) => image.naturalWidth > 0).length === 3,
    );
    await press('Waive…');
    await page.getByLabel('Reason').fill('A sale.');
    await press('Waive');
    await sees('waived: A sale.');

    await follow('Overview');
    await follow('web');
    await sees('listening');
    await press('Stop');
    await sees('stopped');
  });

  test('is right again after a reconnect, with 500 lanes and a 100 MB log', async ({ world, skip }) => {
    const go = world.flag('go');
    const loud = {
      id: 'loud',
      run: `yes 'a line of output' | head -c 100000000; echo; echo the end; ${waitFor(go)}; false`,
    };
    await world.run(
      [loud, ...Array.from({ length: 499 }, (_, index) => ({ id: `l${index}`, needs: ['loud'], run: 'true' }))],
      {},
      '--detach',
    );
    const { page, port, token, sees, follow } = await open(world, skip);
    await follow(/^plan/);
    await follow('loud: running');
    await page.getByLabel('Transcript').getByText('the end').waitFor();
    expect(await page.locator('.line').count()).toBe(300);

    await page.route('**/api/**', (route) => route.abort());
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await sees('The connection is lost');
    go.raise();
    await world.wait();
    await page.unroute('**/api/**');
    await sees('exited with code 1');
    await page.goBack();
    await sees('499 skipped');

    await page.goto(`${page.url()}-gone`);
    await sees('There is no wave');
    await page.goto(`http://127.0.0.1:${port}/?token=${token}x`);
    await sees('an earlier start of the board');
  });
});
