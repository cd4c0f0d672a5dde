import { ADAPTERS } from '../agents/adapters/index.ts';
import type { Plan } from './plan.ts';

/** What a valid plan asks for that cannot be wholly promised. */
export function planNotes(plan: Plan): string[] {
  const notes = new Set<string>();
  for (const { task, place, budget } of plan.lanes) {
    for (const { name, kind, declared } of task.kind === 'agent' ? [task.agent, ...task.fallback] : []) {
      if (declared && !declared.readOnlyArgs && place === 'project') {
        notes.add(
          `Nothing keeps the agent ${name} from writing in your folder. Set agents.${name}.readOnlyArgs, or give its lanes "in: worktree".`,
        );
      }
      for (const measure of ['cost', 'tokens'] as const) {
        if (!(budget?.[measure] ?? plan.budget?.[measure]) || ADAPTERS[kind].reports.includes(measure)) continue;
        notes.add(
          `The agent ${name} reports no ${measure}, so budget.${measure} cannot count its work. A budget of time can.`,
        );
      }
    }
  }
  for (const name of ungatedAgents(plan)) notes.add(`The agent ${name} has no hook, so its commands are not gated.`);
  return [...notes];
}

/** The agents that have no hook for the gate. */
export function ungatedAgents({ lanes }: Plan): string[] {
  const agents = lanes.flatMap(({ task }) => (task.kind === 'agent' ? [task.agent, ...task.fallback] : []));
  return [...new Set(agents.flatMap(({ name, declared }) => (declared ? name : [])))];
}
