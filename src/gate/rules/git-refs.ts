import type { GitCommand } from '../programs/git.ts';
import { names, parseArguments } from '../programs/options.ts';
import { isKnown, show } from '../unknown.ts';

type Test = (args: ReturnType<typeof parseArguments>, raw: string[], exists: (path: string) => boolean) => boolean;

const always: Test = () => true;
const unless =
  (reading: string): Test =>
  ({ operands: [action = ''] }) =>
    !names(reading).has(action);
const onlyFor =
  (writing: string): Test =>
  ({ operands: [action = ''] }) =>
    names(writing).has(action);
const LISTING = 'l list contains no-contains merged no-merged points-at';

/** For each subcommand that can change what a worktree shares with the user, whether these arguments do. */
const SHARED: Record<string, Test> = {
  ...Object.fromEntries(
    [
      ...names(
        'push send-pack gc prune repack pack-refs maintenance update-ref filter-branch filter-repo fast-import switch',
      ),
    ].map((name) => [name, always]),
  ),
  subtree: (args, ...rest) => args.has('b branch') || onlyFor('push')(args, ...rest),
  stash: unless('list show create'),
  worktree: unless('list'),
  remote: onlyFor('add remove rm rename set-url set-head set-branches prune update'),
  reflog: onlyFor('expire delete drop'),
  notes: onlyFor('add append copy edit merge remove prune'),
  lfs: onlyFor('install uninstall push prune migrate'),
  'sparse-checkout': unless('list check-rules'),
  replace: (args) => args.operands.length > 0 && !args.has('l list'),
  submodule: (args, ...rest) =>
    args.has('init') || onlyFor('add init deinit sync set-url absorbgitdirs')(args, ...rest),
  'symbolic-ref': (args) => args.operands.length > 1 || args.has('d delete'),
  branch: (args) =>
    args.has('d D m M c C f u delete move copy force set-upstream-to unset-upstream edit-description') ||
    (args.operands.length > 0 && !args.has(`${LISTING} a r`)),
  tag: (args) => args.operands.length > 0 && !args.has(`${LISTING} v verify n`),
  rebase: (args) => args.has('update-refs') || args.operands.length > 1,
  fetch: ({ operands }) => operands.slice(1).some((refspec) => refspec.includes(':')),
  config(args) {
    const [action = ''] = args.operands;
    if (args.has('add unset unset-all replace-all rename-section remove-section e edit')) return true;
    if (args.has('get get-all get-regexp get-urlmatch l list') || action === 'get' || action === 'list') return false;
    return args.operands.length > 1 || action === 'edit';
  },
  checkout(args, raw, exists) {
    if (args.has('b B orphan detach t track')) return true;
    const [only = ''] = args.operands;
    // One word is a branch, unless it is a file or looks like one.
    const isPath = exists(only) || !isKnown(only) || /(\.[a-zA-Z]\w{0,9}|\/|\*.*)$/.test(only) || only === 'HEAD';
    return args.operands.length === 1 && !raw.slice(0, -1).includes('--') && !isPath;
  },
};

export const SHARED_COMMANDS = Object.keys(SHARED);

export function sharedChange({ subcommand, args }: GitCommand, exists: (path: string) => boolean): string | false {
  const test = Object.hasOwn(SHARED, subcommand) ? SHARED[subcommand] : undefined;
  const parsed = parseArguments(args, `sort format onto type default${subcommand === 'config' ? ' f file' : ''}`);
  if (!test?.(parsed, args, exists) || args.includes('--help')) return false;
  const what = subcommand === 'config' ? "git's settings" : "more than the lane's own index and branch";
  return `runs \`${show(['git', subcommand, ...args].join(' '), 60)}\`, which changes ${what}`;
}
