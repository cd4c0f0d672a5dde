import { names } from './options.ts';

const ALL_DATA = names('echo printf : true false');
/** The first operand of these is a pattern or a program in a language of their own. */
const PATTERN_FIRST = names('grep egrep fgrep rg ag ack sed awk gawk jq');
const NUMBER_OPTION = /^-[ABCm]$/;
const PATTERN_OPTION = /^(-[a-zA-Z]*e|--regexp|--expression)$/;
const MESSAGE_OPTION = /^(-[a-z]*m|--message|--grep|-[SG]|--title|--body|-i?name|-i?path|-i?regex)$/;

/** A program's arguments without those that it only prints, stores or searches for. */
export function withoutData(name: string, args: string[], isWindows = false): string[] {
  if (ALL_DATA.has(name)) return [];
  if (isWindows && name === 'findstr') {
    const pattern = args.findIndex((arg) => !/^\/\w+$/.test(arg));
    return args.filter((_, index) => index !== pattern);
  }
  if (name === 'git' || name === 'gh' || name === 'find') {
    const kept = args.filter(
      (arg, index) => !MESSAGE_OPTION.test(args[index - 1] ?? '') && !/^(--(message|grep)=|-[mSG].)/.test(arg),
    );
    return name === 'git' && kept[0] === 'grep' ? ['grep', ...withoutData('grep', kept.slice(1))] : kept;
  }
  if (!PATTERN_FIRST.has(name)) return args;
  if (args.some((arg) => PATTERN_OPTION.test(arg) || arg === '-f'))
    return args.filter((_, index) => !PATTERN_OPTION.test(args[index - 1] ?? ''));
  const pattern = args.findIndex((arg, index) => !arg.startsWith('-') && !NUMBER_OPTION.test(args[index - 1] ?? ''));
  return args.filter((_, index) => index !== pattern);
}
