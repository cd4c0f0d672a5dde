import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { attempt } from '../../os/errno.ts';
import { writeAtomic } from '../../store/files.ts';
import { makeFolder, stateHome } from '../../store/home.ts';
import { homePaths } from '../../store/layout.ts';
import type * as Judge from './alone.ts';

/** Runs the hook from V8's code cache, since compiling the parser and the rules takes longer than all else it does. */
export async function runHook(agent: string): Promise<never> {
  const filename = join(__dirname, 'judge.cjs');
  const { ino, size, ctimeMs } = statSync(filename);
  // V8 checks its own version and flags, but of the source only the length.
  const stamp = Buffer.from(`${process.version} ${ino} ${size} ${ctimeMs}\n`);
  const cache = join(homePaths(stateHome()).cache, 'judge.v8');
  const stored = attempt(() => readFileSync(cache));
  const cachedData = stored?.subarray(0, stamp.length).equals(stamp) ? stored.subarray(stamp.length) : undefined;

  const source = `(function (exports, require, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  const judge = {} as typeof Judge;
  script.runInThisContext()(judge, require, filename, __dirname);
  await judge.hookAlone(agent);

  if (!cachedData || script.cachedDataRejected)
    attempt(() => {
      makeFolder(dirname(cache));
      judge.warmUp();
      writeAtomic(cache, Buffer.concat([stamp, script.createCachedData()]), { durable: true });
    });
  // The agent waits for the exit, and an orderly one takes Node a millisecond or two.
  process.exit(0);
}
