import { join } from 'node:path';
import type { Policy } from '../gate/types.ts';
import { findProject } from '../git/project.ts';
import { examine } from './examine.ts';
import { type Finding, matchesJourney } from './findings.ts';
import { requireRepository } from './reference.ts';
import { conclude } from './result.ts';
import { withScratch } from './scratch.ts';
import { configAt, treesOf } from './snapshots.ts';

export interface ChangeOrder {
  project: string;
  home: string;
  /** The journeys and the recipe are this commit's alone, so the change has no say in how it is judged. */
  base: string;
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
export function proveChange(order: ChangeOrder): Promise<ChangeProof> {
  const project = requireRepository(findProject(order.project));
  const { home, base, changes, commit, policy, setup } = order;
  return withScratch(home, async (scratch) => {
    const trees = treesOf(project, join(scratch, 'base'));
    const { old: config } = await configAt(trees, await trees.ofCommit(base), project, scratch);
    const { commands = [], servers = [], libraries = [], guards = [] } = config?.check ?? {};
    if (!config || [commands, servers, libraries, guards].flat().length === 0)
      return { verdict: 'skipped', findings: [], intended: [], notChecked: [] };

    const { evidence } = await examine({
      project,
      config,
      reference: base,
      home,
      scratch,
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
