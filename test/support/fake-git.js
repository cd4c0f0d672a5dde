import { join } from 'node:path';
import { BIN } from './world.js';

/** Puts a shell script in git's place for all that the world starts. In the script, `git` is the real one. */
export function fakeGit(world, script) {
  world.write(join(world.root, 'fake-git/git'), `#!/bin/sh\nPATH='${BIN}'\n${script}\n`, 0o755);
  world.env.PATH = `${join(world.root, 'fake-git')}:${BIN}`;
}
