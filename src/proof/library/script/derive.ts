import { join } from 'node:path';
import type { Bench } from '../../types.ts';
import { type Call, type Callable, labelOf } from '../protocol.ts';
import { runProbe } from '../run-probe.ts';
import { firstGuesses, type Inputs, inputsFor, loreOf, variations } from './inputs.ts';
import { sequences, singleSteps } from './sequences.ts';
import { gapsOf, mostVaried, provesSomething, succeeded, type Trial } from './trials.ts';

/** The calls are shared out among the exports, within these bounds for each. */
const CALLS = { inAll: 6000, least: 20, most: 300 };
const MAKERS = 4;

export interface LibraryScript {
  calls: Call[];
  gaps: string[];
}

interface Subject extends Callable {
  inputs: Inputs;
  trials: Trial[];
}

/** Tries inputs on the reference in three rounds, each built on what worked, and keeps the most telling. */
export async function deriveScript(bench: Bench, path: string): Promise<LibraryScript> {
  const { survey } = await runProbe(bench, path, [], true);
  if ('loadError' in survey) return { calls: [], gaps: [] };
  const nameOf = ({ path }: Callable) => path.at(-1) ?? '';
  const lore = loreOf(bench.cwd, join(bench.cwd, path), new Set(survey.callables.map(nameOf)));
  const share = Math.max(CALLS.least, Math.min(CALLS.most, Math.floor(CALLS.inAll / survey.callables.length)));
  const subjects = survey.callables.map(
    (callable): Subject => ({ ...callable, inputs: inputsFor(nameOf(callable), callable.source, lore), trials: [] }),
  );

  await tryOut(bench, path, subjects, (subject) => firstGuesses(subject.inputs, share).map(callTo(subject)));
  await tryOut(bench, path, subjects, (subject) => {
    const seeds = mostVaried(working(subject), 6).map(({ call }) => call.args);
    const members = subject.trials.find((trial) => trial.members)?.members;
    const makers = makersOf(subject);
    const steps = members && makers.length ? singleSteps(makers, members, lore, share) : [];
    return [...variations(seeds, subject.inputs, share).map(callTo(subject)), ...steps];
  });
  await tryOut(bench, path, subjects, (subject) => {
    const steps = working(subject).flatMap(({ call }) => call.steps);
    return steps.length ? sequences(makersOf(subject), steps, Math.ceil(share / 2)) : [];
  });

  const kept = subjects.map((subject) => keep(subject, share));
  const gaps = subjects.flatMap(({ path, trials }, index) => gapsOf(path.join('.'), trials, kept[index] ?? []));
  return { calls: kept.flat().map(({ call }) => call), gaps };
}

async function tryOut(bench: Bench, path: string, subjects: Subject[], propose: (subject: Subject) => Call[]) {
  const proposed = subjects.flatMap((subject) => {
    const fresh = new Map(propose(subject).map((call) => [labelOf(call), call]));
    for (const { call } of subject.trials) fresh.delete(labelOf(call));
    return [...fresh.values()].map((call) => ({ subject, call }));
  });
  if (!proposed.length) return;
  const { results } = await runProbe(
    bench,
    path,
    proposed.map(({ call }) => call),
    true,
  );
  for (const [index, { subject, call }] of proposed.entries()) {
    const result = results[index];
    if (result) subject.trials.push({ ...result, call });
  }
}

function callTo({ path, isClass }: Subject): (args: string[]) => Call {
  return (args) => ({ path, isNew: isClass, args, steps: [] });
}

function useful({ trials, inputs }: Subject): Trial[] {
  return trials.filter((trial) => provesSomething(trial, inputs.meansNaN));
}

function working(subject: Subject): Trial[] {
  return useful(subject).filter(succeeded);
}

/** Calls that give a value with methods: a constructor's, a factory's, or a function that returns another. */
function makersOf(subject: Subject): Call[] {
  return working(subject)
    .filter(({ hasMembers }) => hasMembers)
    .slice(0, MAKERS)
    .map(({ call }) => call);
}

function keep(subject: Subject, share: number): Trial[] {
  const examples = new Set(subject.inputs.examples.map(String));
  const isExample = ({ call }: Trial) => !call.steps.length && examples.has(String(call.args));
  const trials = useful(subject);
  const ofLength = (steps: number) => trials.filter(({ call }) => Math.min(call.steps.length, 2) === steps);
  const chosen = [
    ...trials.filter(isExample),
    ...mostVaried(ofLength(0), subject.isClass ? share / 4 : share),
    ...mostVaried(ofLength(1), share),
    ...ofLength(2),
  ];
  return [...new Set(chosen)];
}
