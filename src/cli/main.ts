import type { CommanderError } from 'commander';
import { runHook } from '../gate/hook/quick-start.ts';
import { errnoOf } from '../os/errno.ts';
import { messageOf, NightlaneError } from '../store/errors.ts';
import { printError } from './print.ts';

/** As in GNU timeout, so that it cannot be taken for an exit code of the command. */
const EXEC_FAILED = 125;

export async function main(args: string[]): Promise<void> {
  const [command] = args;
  try {
    await dispatch(args);
  } catch (thrown) {
    if (isParserError(thrown) && thrown.exitCode === 0) return;
    const error = explain(thrown, command);
    const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    printError(error, ownArgs.includes('--json'));
    process.exitCode = command === 'exec' ? EXEC_FAILED : error.isUsage ? 2 : 1;
  }
}

async function dispatch(args: string[]): Promise<void> {
  const [command, separator, ...rest] = args;
  // `exec` stands before other commands all day. With no option to parse, it need not wait for the parser to load.
  if (command === 'exec' && separator === '--' && rest.length > 0)
    return (await import('./commands/exec.ts')).exec(rest, {});
  // So does the hook.
  const [agent = '-', ...extra] = rest;
  if (command === 'gate' && separator === 'hook' && !agent.startsWith('-') && extra.length === 0) return runHook(agent);
  // And `status`, for whoever watches from a script, and `sync`, for start-up hooks.
  const json = rest.join() === '--json';
  if (command === 'status' && /^\w/.test(separator ?? '') && (json || rest.length === 0))
    return (await import('./commands/status.ts')).status(separator, { json });
  if (command === 'service' && (separator === 'status' || separator === 'sync') && (json || rest.length === 0))
    return (await import('./commands/service-status.ts'))[separator]([], { json });
  await (await import('./program.ts')).buildProgram().parseAsync(args, { from: 'user' });
}

function isParserError(error: unknown): error is CommanderError {
  return errnoOf(error)?.startsWith('commander.') === true;
}

function explain(error: unknown, command = ''): NightlaneError {
  if (error instanceof NightlaneError) return error;
  if (isParserError(error)) {
    const message = error.code === 'commander.help' ? 'name a command' : error.message.replace(/^error: /, '');
    const known = /^[a-z]+$/.test(command) && error.code !== 'commander.unknownCommand';
    return new NightlaneError('usage', message, `See: nightlane ${known ? `${command} ` : ''}--help`);
  }
  // A system error names its path and action. Anything else is a bug of ours, and its stack is the evidence.
  if (errnoOf(error)) return new NightlaneError('state', messageOf(error), 'Check the permissions and the free space.');
  const stack = error instanceof Error ? error.stack : undefined;
  return new NightlaneError('state', stack ?? messageOf(error), 'This is a bug in nightlane. Please report it.');
}
