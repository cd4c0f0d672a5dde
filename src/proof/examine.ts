import { firstLine } from '../basics/wording.ts';
import type { Config } from '../config/config.ts';
import { compilePolicy } from '../gate/policy/compile.ts';
import { canSandbox } from '../gate/sandbox.ts';
import type { Policy } from '../gate/types.ts';
import { withoutGitLocation } from '../git/command.ts';
import { resolveCommit } from '../git/refs.ts';
import { callerEnvironment } from '../os/own-process.ts';
import { Build, BuildFailure } from './builds/build.ts';
import { Workshop } from './builds/workshop.ts';
import type { Judgement } from './compare.ts';
import { type GuardCase, tryGuard } from './guards.ts';
import { type Leg, planItinerary } from './itinerary.ts';
import type { GitProject } from './reference.ts';
import type { Evidence } from './result.ts';
import { configAt, treesOf } from './snapshots.ts';
import { tryUnit } from './trial.ts';

export interface Examination {
  project: GitProject;
  /** The working tree's. */
  config: Config;
  reference: string;
  only?: string;
  /** A lane's commit is examined instead of the working tree, under the rules and the setup of its wave. */
  lane?: { commit: string; policy: Policy; setup: string[] };
  home: string;
  scratch: string;
}

const DEADLINE_MS = 60_000;

/** Runs the journeys and the guards, and gives all that was seen. */
export async function examine({ project, config, reference: commit, only, lane, home, scratch }: Examination) {
  const { repository } = project;
  const trees = treesOf(project, scratch);
  const [tree, referenceTree] = await Promise.all([
    lane ? trees.ofCommit(lane.commit) : trees.ofCheckout(),
    trees.ofCommit(commit),
  ]);
  const { old, problem } = await configAt(trees, referenceTree, project, scratch);
  const { legs, guards, total, leftOut } = planItinerary(old?.check ?? {}, config.check, only);

  const env = withoutGitLocation(callerEnvironment());
  const confinesBuilds = lane?.policy.isolation === 'sandbox';
  const mayConfine = confinesBuilds || (config.check.confine ?? old?.check.confine ?? true);
  const isConfined = confinesBuilds || (mayConfine && canSandbox(env, { network: false }));
  const deadline = Math.max(config.check.deadline ?? 0, old?.check.deadline ?? 0) || DEADLINE_MS;
  const policy = lane?.policy ?? compilePolicy(config.gate, project.dir, env);
  const workshop = new Workshop({
    home,
    scratch,
    repository,
    trees,
    env,
    policy,
    isConfined,
    confinesBuilds,
    deadline,
  });
  const recipeOf = (own: Config | undefined) => ({
    setup: lane?.setup ?? own?.setup ?? config.setup,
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
        ? [
            'No journeys are configured. List some under "check" in nightlane.yaml, as in commands: [{ name: help, run: ./my-tool --help }].',
          ]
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
    summary: `no longer builds: ${firstLine(after)}`,
    differences: [{ aspect: 'output', before: undefined, after }],
    seal: 'a crash',
  };
  return {
    journeys: [{ journey: 'build', explanations: [explanation], wasCompared: false, gaps: [], isUnsettled: false }],
    doubts: ['No journey ran, since the change does not build.'],
  };
}
