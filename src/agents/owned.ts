import { processes } from '../os/index.ts';
import { programPath } from '../os/own-process.ts';
import type { ProcessDetails } from '../os/types.ts';

/** What an agent may signal: its keeper's descendants, but for its own CLI. Called in the keeper, as a hook waits. */
export function ownedProcesses(): ProcessDetails[] {
  const keeper = processes.identify(process.pid);
  const members = (keeper ? processes.descendants(keeper) : []).map((member) => ({
    ...member,
    details: processes.describeInside(member),
  }));
  // A CLI may be several processes, launcher and sandbox included. They are the ones that its hook descends from.
  const cli = new Set<number>();
  for (const { pid, parent, details } of members.toReversed()) {
    if (cli.has(pid) || details.command.includes(programPath('hook'))) cli.add(pid).add(parent);
  }
  return members.flatMap(({ pid, details }) => (cli.has(pid) ? [] : details));
}
