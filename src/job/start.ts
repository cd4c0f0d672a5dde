import { existsSync } from 'node:fs';
import { errnoOf } from '../os/errno.ts';
import { processes } from '../os/index.ts';
import { findProgram, programExists } from '../os/programs.ts';
import type { Spawned, SpawnRequest } from '../os/types.ts';
import { messageOf } from '../store/errors.ts';
import { STREAMS } from './output.ts';
import type { JobSpec } from './record.ts';

/** Fails with an errno code and a message that names the cause. */
export async function startCommand(spec: JobSpec, rest: Pick<SpawnRequest, 'tag' | 'sinks'>): Promise<Spawned> {
  const { command: argv, cwd, env, attached, input } = spec;
  const [name = ''] = argv;
  const fail = (code: string, message: string) => Object.assign(new Error(message), { code });
  if (!existsSync(cwd)) throw fail('ENOTDIR', `the folder ${cwd} does not exist`);
  // C would silently cut the text there, and run something else than was asked for.
  if (argv.some((word) => word.includes('\0'))) throw fail('EINVAL', 'the command line holds a NUL character');
  const program = findProgram(name, env, cwd);
  if (!program) {
    throw programExists(name, env, cwd)
      ? fail('EACCES', `${name} is not executable`)
      : fail('ENOENT', `${name} was not found`);
  }
  try {
    const spawned = await processes.spawn({ program, argv, cwd, env, attached, input, ...rest });
    // An empty chunk tells a sink that stores its stream to give up what it has held back.
    const flush = () => {
      if (!attached) for (const stream of STREAMS) rest.sinks?.[stream](Buffer.alloc(0));
    };
    return { ...spawned, drain: () => spawned.drain().then(flush) };
  } catch (error) {
    const code = errnoOf(error) ?? 'EINVAL';
    const reasons: Record<string, string> = {
      ENOENT: 'its interpreter is missing',
      E2BIG: 'the command line is too long',
    };
    throw fail(code, `${name} could not be started: ${reasons[code] ?? messageOf(error)}`);
  }
}
