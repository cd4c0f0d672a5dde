import { type Call, failureOf, labelOf, type Result } from '../protocol.ts';
import { interleave } from './values.ts';

export interface Trial extends Result {
  call: Call;
}

const REASONS = {
  hang: 'do not finish',
  skipped: 'do not finish',
  fenced: 'write files, start processes or use the network',
};

/** Whether the reference did something with these inputs that a change has to keep. */
export function provesSomething({ call, outcomes, isSlow }: Trial, meansNaN: boolean): boolean {
  if (isSlow || outcomes.length <= call.steps.length || outcomes.some(failureOf)) return false;
  // These come of an argument that the function was not made for.
  const accident = meansNaN ? /\[object Object\]|=> / : /\[object Object\]|=> |NaN/;
  return !outcomes.some((outcome) => accident.test(outcome));
}

export function succeeded({ outcomes }: Trial): boolean {
  return !outcomes.some((outcome) => /^(throws|rejects|exits)/.test(outcome));
}

/** Takes from each kind of outcome in turn, so that a rare branch is not crowded out by a common one. */
export function mostVaried(trials: Trial[], most: number): Trial[] {
  const groups = new Map<string, Trial[]>();
  for (const trial of trials) {
    const last = trial.outcomes.at(-1) ?? '';
    const key = `${trial.call.steps[0]?.member} ${succeeded(trial) ? trial.outcomes.join() : last.slice(0, 30)}`;
    groups.get(key)?.push(trial) ?? groups.set(key, [trial]);
  }
  const chosen = new Set(interleave([...groups.values()]).slice(0, most));
  return trials.filter((trial) => chosen.has(trial));
}

/** What could not be compared of one export. */
export function gapsOf(name: string, trials: Trial[], kept: Trial[]): string[] {
  const examples = new Map<string, string>();
  for (const { call, outcomes } of trials) {
    const failure = failureOf(outcomes.at(-1));
    if (failure && failure !== 'crash' && !examples.has(REASONS[failure]))
      examples.set(REASONS[failure], labelOf(call));
  }
  const gaps = [...examples].map(
    ([reason, label]) => `calls that ${reason} on the reference, such as ${label.slice(0, 80)}`,
  );
  if (!kept.some(succeeded)) return [`${name}: no input was found that it accepts`, ...gaps];
  const members = new Set(trials.flatMap(({ call }) => call.steps[0]?.member ?? []));
  for (const { call } of kept) for (const { member = '' } of call.steps) members.delete(member);
  return members.size ? [`${name}: no input was found for ${[...members].join(', ')}`, ...gaps] : gaps;
}
