import { join } from 'node:path';
import { judgeCommand } from '../../gate/judge.ts';
import type { Policy, Setting, Verdict } from '../../gate/types.ts';
import type { Lane } from '../../plan/plan.ts';
import { homePaths } from '../../store/layout.ts';

export interface Foreseen {
  command: string;
  decision: Verdict['decision'];
  text: string;
}

/** The plan's commands that the gate would stop, so that nobody learns it only after an agent's work. */
export function foresee(lanes: Lane[], policy: Policy, inProject: Omit<Setting, 'role'>): Foreseen[] {
  // A stand-in: from any worktree, the user's checkout is outside.
  const folder = join(homePaths(inProject.stateHome).projects, 'worktree');
  const inWorktree = { ...inProject, cwd: folder, folder, checkout: inProject.folder };
  const seen = new Set<string>();
  return lanes.flatMap(({ id, task, accept, place }) => {
    const commands = [
      ...(task.kind === 'command' ? [['run', task.run] as const] : []),
      ...accept.map((command) => ['accept', command] as const),
    ];
    return commands.flatMap(([role, command]) => {
      if (seen.size === seen.add(`${place} ${role} ${command}`).size) return [];
      const namesCheckout = place === 'worktree' && command.includes(inProject.folder);
      const { decision, reason } = judgeCommand(command, policy, { ...(namesCheckout ? inWorktree : inProject), role });
      const fate = decision === 'ask' ? 'ask before' : 'refuse';
      const text = `In the lane ${id}, the gate may ${fate} \`${command}\`. ${reason}`;
      return decision === 'allow' ? [] : { command, decision, text };
    });
  });
}
