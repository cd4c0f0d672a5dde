import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { attempt } from './errno.ts';
import type { Environment } from './types.ts';

const windows = process.platform === 'win32';

/** The executable that a shell would run for this name. */
export function findProgram(name: string, env: Environment, cwd: string): string | undefined {
  return candidates(name, env, cwd).find(isExecutable);
}

/** Whether something by this name is there at all, executable or not. */
export function programExists(name: string, env: Environment, cwd: string): boolean {
  return candidates(name, env, cwd).some((path) => attempt(() => statSync(path)));
}

/** The command line that runs a user's shell command: with bash where there is one. */
export function shellCommand(text: string, env: Environment): string[] {
  if (windows) return [env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', text];
  return [findProgram('bash', env, '/') ? 'bash' : '/bin/sh', '-c', text];
}

/** A command line as a person would paste it into a shell. */
export function quoteCommand(argv: readonly string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

function candidates(name: string, env: Environment, cwd: string): string[] {
  if (name === '') return [];
  const isPath = name.includes('/') || (windows && name.includes('\\'));
  const folders = isPath ? [''] : (env.PATH ?? env.Path ?? '/usr/bin:/bin').split(delimiter);
  const endings = windows ? ['.exe', '.com', ''] : [''];
  return folders.flatMap((folder) => endings.map((ending) => resolve(cwd, folder, name + ending)));
}

function isExecutable(path: string): boolean {
  const file = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return file?.isFile() === true && attempt(() => accessSync(path, constants.X_OK) ?? true) === true;
}
