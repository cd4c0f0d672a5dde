import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Config, loadConfig } from '../config/config.ts';
import { CONFIG_FILE } from '../config/names.ts';
import { compilePolicy } from '../gate/policy/compile.ts';
import { canSandbox } from '../gate/sandbox.ts';
import { withoutGitLocation } from '../git/command.ts';
import { resolveCommit } from '../git/refs.ts';
import { Trees } from '../git/trees.ts';
import { callerEnvironment } from '../os/own-process.ts';
import { makeFolder } from '../store/home.ts';
import { Build, BuildFailure } from './builds/build.ts';
import { Workshop } from './builds/workshop.ts';
import type { Judgement } from './compare.ts';
import { type GuardCase, tryGuard } from './guards.ts';
import { type Leg, planItinerary } from './itinerary.ts';
import { type GitProject, SHIP_FILE } from './reference.ts';
import type { Evidence } from './result.ts';
import { tryUnit } from './trial.ts';

export interface Examination {
  project: GitProject;
  /** The working tree's. */
  config: Config;
  reference: string;
  only?: string;
  home: string;
  scratch: string;
}

const DEADLINE_MS = 60_000;

export function treesOf({ repository }: GitProject, scratch: string): Trees {
  return new Trees(repository, join(scratch, 'git'), posix.join(repository.subfolder, SHIP_FILE));
}

/** Runs the journeys and the guards, and gives all that was seen. */
export async function examine({ project, config, reference: commit, only, home, scratch }: Examination) {
  const { repository } = project;
  const trees = treesOf(project, scratch);
  const [tree, referenceTree] = await Promise.all([trees.ofCheckout(), trees.ofCommit(commit)]);
  const { old, problem } = await configAt(trees, referenceTree, project, scratch);
  const { legs, guards, total, leftOut } = planItinerary(old?.check ?? {}, config.check, only);

  const env = withoutGitLocation(callerEnvironment());
  const mayConfine = config.check.confine ?? old?.check.confine ?? true;
  const isConfined = mayConfine && canSandbox(env, { network: false });
  const deadline = Math.max(config.check.deadline ?? 0, old?.check.deadline ?? 0) || DEADLINE_MS;
  const policy = compilePolicy(config.gate, project.dir, env);
  const workshop = new Workshop({ home, scratch, repository, trees, env, policy, isConfined, deadline });
  const recipeOf = (own: Config | undefined) => ({
    setup: own?.setup ?? config.setup,
    build: own?.check.build ?? config.check.build ?? [],
  });
  const reference = new Build(workshop, referenceTree, recipeOf(old));
  const isSame = tree === referenceTree && JSON.stringify(recipeOf(config)) === JSON.stringify(reference.recipe);
  const change = isSame ? reference : new Build(workshop, tree, recipeOf(config));

  const withFix = async (each: GuardCase): Promise<GuardCase> => {
    const parent = each.guard.fixedIn && (await resolveCommit({ gitDir: repository.gitDir }, `${each.guard.fixedIn}^`));
    return parent ? { ...each, beforeFix: new Build(workshop, await trees.ofCommit(parent), reference.recipe) } : each;
  };
  // Nothing may still be running when the scratch folder goes, so a failure waits for the rest.
  const [ofLegs, ofGuards] = await Promise.all([
    Promise.allSettled(legs.map((leg) => travel(leg, reference, change, workshop))),
    Promise.allSettled(guards.map(async (each) => tryGuard(await withFix(each), change))),
  ]);
  const [failure] = [...ofLegs, ...ofGuards].flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  if (failure && !(failure instanceof BuildFailure)) throw failure;
  const builds = failure ? await blame(reference, change) : { journeys: [], doubts: [] };

  const evidence: Evidence = {
    journeys: [...builds.journeys, ...ofLegs.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))],
    guards: ofGuards.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])),
    sealed: [...(old?.check.sealed ?? []), ...(config.check.sealed ?? [])],
    doubts: [
      ...builds.doubts,
      ...(problem ? [problem] : []),
      ...(total === 0
        ? ['No journeys are configured. List some under "check" in nightlane.yaml; nightlane init proposes them.']
        : []),
    ],
    gaps: [
      ...(leftOut > 0 ? [`--only left out ${leftOut} of ${total} journeys and guards.`] : []),
      ...(isConfined || total === 0
        ? []
        : [
            `The journeys were not confined, since ${mayConfine ? 'no sandbox can be had here' : 'check.confine is off'}: they could reach the network and your files.`,
          ]),
      ...workshop.gaps,
    ],
  };
  return { evidence, tree, leftOut, confined: isConfined };
}

async function travel(
  { unit, journeys, isNew }: Leg,
  reference: Build,
  change: Build,
  workshop: Workshop,
): Promise<Judgement[]> {
  const judgements = await tryUnit(unit, [...journeys.keys()], reference, change, workshop.settings);
  return judgements.map((judgement) => {
    const differences = judgement.explanations.flatMap((each) => each.differences);
    // A new journey that the reference does not know how to answer is for a new feature.
    const isFeature =
      isNew &&
      differences.some(
        ({ aspect, before, after }) =>
          (aspect === 'status' && /^40[45]$/.test(before ?? '') && Number(after) < 500) ||
          (aspect === 'exit code' && after === '0'),
      );
    const explanations = isFeature
      ? [{ summary: 'a new journey, which the reference does not have', differences, isAdditive: true }]
      : judgement.explanations;
    return { ...judgement, explanations, journey: journeys.get(judgement.journey) ?? judgement.journey };
  });
}

/** A change that no longer builds is a finding. A reference that does not leaves nothing to compare with. */
async function blame(reference: Build, change: Build): Promise<Pick<Evidence, 'journeys' | 'doubts'>> {
  const [before, after] = await Promise.all(
    [reference, change].map((build) =>
      build.ready().then(
        () => undefined,
        (error: Error) => error.message,
      ),
    ),
  );
  if (before || !after)
    return { journeys: [], doubts: [`Nothing could be compared, since on the reference ${before}`] };
  const explanation = {
    summary: `no longer builds: ${after.split('\n')[0]}`,
    differences: [{ aspect: 'output', before: undefined, after }],
    seal: 'a crash',
  };
  return {
    journeys: [{ journey: 'build', explanations: [explanation], wasCompared: false, gaps: [], isUnsettled: false }],
    doubts: ['No journey ran, since the change does not build.'],
  };
}

async function configAt(
  trees: Trees,
  tree: string,
  { repository }: GitProject,
  scratch: string,
): Promise<{ old?: Config; problem?: string }> {
  const bytes = await trees.read(tree, posix.join(repository.subfolder, CONFIG_FILE));
  if (!bytes) return {};
  const dir = makeFolder(join(scratch, 'reference-config'));
  writeFileSync(join(dir, CONFIG_FILE), bytes);
  const { config, source } = loadConfig(dir);
  const [first] = source.problems;
  return {
    old: config,
    problem:
      first && `Part of the reference's nightlane.yaml could not be used (line ${first.line}: ${first.message}).`,
  };
}
