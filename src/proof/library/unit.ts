import type { LibraryJourney } from '../../config/check.ts';
import type { Bench, Facts, Observation, Unit } from '../types.ts';
import { explainLibrary } from './explain.ts';
import { failureKind, labelOf } from './protocol.ts';
import { runProbe } from './run-probe.ts';
import type { LibraryScript } from './script/derive.ts';

const UNCALLED: LibraryScript = { calls: [], gaps: ['its exports were compared, and not called'] };

export function libraryUnit({ entry: path, calls }: LibraryJourney): Unit<LibraryScript> {
  return {
    definition: calls ? { library: path } : { exports: path },
    journeys: [path],
    script: async (reference) =>
      calls ? (await import('./script/derive.ts')).deriveScript(reference, path) : UNCALLED,
    observe: async (bench, script) => ({ [path]: await observe(bench, path, script) }),
    isVital: () => false,
    learn(_, [sample = '', ...others]) {
      const isSteady = others.every((other) => other === sample);
      // A call may fail only now, without the calls that were left out before it.
      const isVoid = sample.split('\n').some(failureKind);
      return isSteady
        ? { accepts: (value) => isVoid || value === sample, shown: sample, stability: 'full' }
        : undefined;
    },
    explain: (_, differences) => explainLibrary(differences),
  };
}

async function observe(bench: Bench, path: string, { calls, gaps }: LibraryScript): Promise<Observation> {
  const { survey, results } = await runProbe(bench, path, calls, false);
  if ('loadError' in survey) return { couldNotRun: `it does not load: it ${bench.normalise(survey.loadError)}` };
  if (results.length < calls.length) return { couldNotRun: `its ${calls.length} calls did not end in time` };
  if (!Object.keys(survey.exports).length) return { couldNotRun: 'it exports nothing' };
  const facts: Facts = {};
  for (const [name, value] of Object.entries(survey.exports)) facts[name] = bench.normalise(value);
  for (const [index, call] of calls.entries()) {
    const outcomes = results[index]?.outcomes ?? [];
    if (outcomes.length) facts[labelOf(call)] = bench.normalise(outcomes.join('\n'));
  }
  return { facts, gaps };
}
