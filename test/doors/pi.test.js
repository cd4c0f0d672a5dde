import { join } from 'node:path';
import { expect } from 'vitest';
import { DIST, test, waitFor } from '../support/world.js';

test("the pi extension completes waves' names, and its status bar has a timer only while one runs", async ({
  world,
}) => {
  const go = world.flag('go');
  await world.run([{ id: 'a', run: waitFor(go) }], {}, '--detach');
  // This host keeps every timer alive, so it exits only once the extension has stopped setting them.
  const host = `
    const start = setTimeout;
    globalThis.setTimeout = (...args) => Object.assign(start(...args), { unref() { return this; } });
    const on = {};
    let command;
    require(${JSON.stringify(join(DIST, 'pi.cjs'))})({ on: (name, handler) => (on[name] = handler), registerTool() {}, registerCommand: (_, given) => (command = given) });
    on.session_start({}, { cwd: process.cwd(), hasUI: true, ui: { setStatus: (_, text) => console.log(text) } });
    console.log(command.getArgumentCompletions('pl')[0].value, command.getArgumentCompletions('x'));
    require('node:fs').writeFileSync(${JSON.stringify(go.path)}, '');`;
  const { code, stdout } = await world.spawn(process.execPath, ['-e', host]).done;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^plan: 1 \w+\nplan null\n(.*\n)*plan: 1 done\n$/)]);
});
