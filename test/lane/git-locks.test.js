import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { fakeGit } from '../support/fake-git.js';
import { test, until } from '../support/world.js';

const writer = (id) => ({ id, write: true, run: `touch ${id}` });

describe.concurrent("nightlane's own git", () => {
  test('adds worktrees to a repository one at a time, also for different waves', async ({ world }) => {
    world.commit();
    const log = world.flag('adds');
    // A lane makes its branch just before its worktree, so the first is held until all four want their turn.
    const allWaiting = `[ $(git -C '${world.dir}' for-each-ref refs/heads/nightlane-lanes | wc -l) = 4 ]`;
    fakeGit(
      world,
      `case "$*" in *' worktree add '*) ;; *) exec git "$@" ;; esac
      echo begin >> ${log.path}
      for i in $(seq 500); do ${allWaiting} && break; sleep 0.05; done
      git "$@" && echo end >> ${log.path}`,
    );
    const plan = world.plan([writer('a'), writer('b')]);
    const waves = await Promise.all(['one', 'two'].map((name) => world.json('run', plan, '--wave', name)));

    expect(waves.map(({ state }) => state)).toEqual(['done', 'done']);
    expect(log.lines()).toEqual(Array(4).fill(['begin', 'end']).flat());
  });

  test('never takes an optional lock to look at files', async ({ world }) => {
    world.commit();
    const log = world.flag('looks');
    fakeGit(
      world,
      `case "$*" in *' status '* | *' diff'*) echo "locks=$GIT_OPTIONAL_LOCKS" >> ${log.path} ;; esac; exec git "$@"`,
    );
    expect((await world.run([writer('a')])).state).toBe('done');
    await world.nightlane('diff', 'plan');
    expect(new Set(log.lines())).toEqual(new Set(['locks=0']));
  });

  test("tries again on another's lock on a lane's branch, and never deletes that", async ({ world }) => {
    world.commit();
    const lock = world.write('.git/refs/heads/nightlane-lanes/plan/a.lock', 'theirs');
    const refusals = world.flag('refusals');
    fakeGit(
      world,
      `case "$*" in *' update-ref '*nightlane-lanes/*) ;; *) exec git "$@" ;; esac
      git "$@" || { code=$?; echo refused >> ${refusals.path}; exit $code; }`,
    );
    const running = world.run([writer('a')]);
    await until(() => refusals.lines().length >= 2);
    expect(world.read(lock)).toBe('theirs');
    rmSync(lock);
    expect((await running).state).toBe('done');
  });
});
