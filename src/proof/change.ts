import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { Policy } from '../gate/types.ts';
import { findProject } from '../git/project.ts';
import { withScratch } from '../job/scratch.ts';
import { type Examination, examine } from './examine.ts';
import { type Finding, matchesJourney } from './findings.ts';
import { requireRepository } from './reference.ts';
import { conclude } from './result.ts';
import { configAt, treesOf } from './snapshots.ts';

export interface ChangeOrder {
  project: string;
  home: string;
  base: string;
  /** The first of these commits that has journeys gives them, beside the base's own. The change has no say. */
  origins: string[];
  commit: string;
  setup: string[];
  policy: Policy;
  /** Patterns for the journeys that are meant to differ. */
  changes: string[];
}

export interface ChangeProof {
  verdict: 'passed' | 'skipped' | 'regressed' | 'inconclusive';
  findings: Finding[];
  /** The differences that `changes` allows. */
  intended: Finding[];
  notChecked: string[];
}

/** Checks one commit against another, as a lane's work is before it lands. No waiver applies. */
export function proveChange(order: ChangeOrder, onDelay?: Examination['onDelay']): Promise<ChangeProof> {
  const project = requireRepository(findProject(order.project));
  const { home, base, origins, changes, commit, policy, setup } = order;
  return withScratch(home, async (scratch) => {
    const trees = treesOf(project, join(scratch, 'base'));
    let config: Config | undefined;
    for (const origin of origins) config ??= [(await configAt(trees, origin, project, scratch)).old].find(hasJourneys);
    if (!config) return { verdict: 'skipped', findings: [], intended: [], notChecked: [] };

    const { evidence } = await examine({
      project,
      config,
      reference: base,
      home,
      scratch,
      onDelay,
      lane: { commit, policy, setup },
    });
    const { findings: all, notChecked } = conclude(evidence, { waivers: [] });
    const isNamed = (journey: string) => changes.some((pattern) => matchesJourney(pattern, journey));
    const isIntended = ({ sealed, journey, alsoIn }: Finding) => !sealed && [journey, ...alsoIn].every(isNamed);
    const findings = all.filter((each) => !isIntended(each));
    const isOpen = evidence.doubts.length > 0 || [...evidence.journeys, ...evidence.guards].some(({ doubt }) => doubt);
    const verdict = findings.length > 0 ? 'regressed' : isOpen ? 'inconclusive' : 'passed';
    return { verdict, findings, intended: all.filter(isIntended), notChecked };
  });
}

function hasJourneys(config: Config | undefined): boolean {
  const { commands = [], servers = [], libraries = [], guards = [] } = config?.check ?? {};
  return [commands, servers, libraries, guards].flat().length > 0;
}
