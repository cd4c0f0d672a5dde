import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { findProgram } from './programs.ts';

/** Keeps the machine from idle sleep, where the system has a program for that. The result allows sleep again. */
export function keepAwake(why: string): () => Promise<void> {
  const [name = '', ...args] =
    process.platform === 'darwin'
      ? ['caffeinate', '-i']
      : ['systemd-inhibit', '--what=idle', '--who=nightlane', `--why=${why}`];
  const program = findProgram(name, process.env, '/');
  if (!program) return async () => {};

  // `cat` ends when its input does, so the hold ends with this process, however that dies.
  const holder = spawn(program, [...args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = once(holder, 'exit').catch(() => {});
  holder.stdin.on('error', () => {});
  return async () => {
    holder.stdin.end();
    const impatience = setTimeout(() => holder.kill('SIGKILL'), 500);
    await ended;
    clearTimeout(impatience);
  };
}
