import { existsSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { Roster } from '../../agents/roster.ts';
import { type ClusterSettings, type Config, loadConfig } from '../../config/config.ts';
import { CONFIG_FILE, NAME_PATTERN, NAME_RULE, toName } from '../../config/names.ts';
import { redactor, secretNames } from '../../config/secrets.ts';
import { defineServices } from '../../config/services/definition.ts';
import { refuseProblems, Source } from '../../config/source.ts';
import { compilePolicy } from '../../gate/policy/compile.ts';
import { whyNotUnattended } from '../../gate/policy/unattended.ts';
import { requireSandbox } from '../../gate/sandbox.ts';
import { findProject, type Project } from '../../git/project.ts';
import { callerEnvironment } from '../../os/own-process.ts';
import { loadPlan } from '../../plan/load.ts';
import { planNotes } from '../../plan/notes.ts';
import { NightlaneError } from '../../store/errors.ts';
import { realHome } from '../../store/home.ts';
import type { Snapshot } from '../wave.ts';
import { draftGit, resolveBase } from './draft-git.ts';
import { foresee } from './foresight.ts';

const MAX_FORESEEN = 5;

export interface WaveRequest {
  cwd: string;
  /** A plan file, a plan as a value, or one task for one agent. */
  work: { plan: string } | { inline: unknown } | { prompt: string; write: boolean };
  agent?: string;
  name?: string;
  base?: string;
  onCluster?: boolean;
}

/** A wave that has passed every check, and has yet to take a name. */
export interface Draft {
  project: Project;
  snapshot: Omit<Snapshot, 'name' | 'startedAt'>;
  name: { exactly: string } | { stem: string };
  cluster?: ClusterSettings;
}

/** Validates everything and writes nothing. */
export async function draftWave({ cwd, work, agent, name, base, onCluster }: WaveRequest): Promise<Draft> {
  if (name !== undefined && !NAME_PATTERN.test(name)) {
    throw new NightlaneError(
      'usage',
      `"${name}" cannot name a wave.`,
      `Use ${NAME_RULE}, such as --wave ${toName(name) || 'tidy'}.`,
    );
  }
  const project = findProject(cwd);
  const start = await resolveBase(project, base);
  const { config, source: configSource } = loadConfig(project.dir);
  const roster = new Roster(config, configSource, callerEnvironment());

  const file = 'plan' in work ? resolve(cwd, work.plan) : undefined;
  const source =
    'plan' in work
      ? Source.read(resolve(cwd, work.plan), work.plan)
      : 'inline' in work
        ? new Source('plan', work.inline)
        : new Source('--prompt', { lanes: [{ id: 'task', ...work }] });
  const noWorktrees = 'whyNot' in start ? start.whyNot : undefined;
  const services = defineServices(config.services, project.dir);
  // Workers have agents of their own.
  if (onCluster) roster.assumeInstalled();
  const plan = loadPlan(source, { dir: file ? dirname(file) : cwd, roster, services, agent, noWorktrees });
  refuseProblems(source.problems.length > 0 ? 'invalid-plan' : 'invalid-config', [configSource, source]);

  const settings = settingsOf(project, config);
  const hasWorktrees = onCluster || plan.lanes.some(({ place }) => place === 'worktree');
  const { git, notes = [] } = hasWorktrees && 'commit' in start ? await draftGit(start, config) : {};
  // There is no folder of the user's on a worker, only a checkout that has had no setup.
  if (onCluster && git?.setup.length) for (const lane of plan.lanes) lane.place = 'worktree';
  if (agent !== undefined && plan.lanes.every(({ task }) => task.kind !== 'agent' || task.agent.name !== agent)) {
    notes.push('--agent has no effect, since no lane is left without an agent.');
  }
  const setting = { cwd: project.dir, folder: settings.checkout, stateHome: realHome(), env: callerEnvironment() };
  // What a lane's own variables hold is not known yet.
  const refused = foresee(plan.lanes, settings.policy, setting).filter(
    ({ decision, command }) => decision === 'deny' && !/[$%]/.test(command),
  );
  notes.push(...refused.slice(0, MAX_FORESEEN).map(({ text }) => redactor(callerEnvironment()).text(text)));
  if (base !== undefined && !git) notes.push('--base has no effect, since no lane has a worktree.');
  return {
    project,
    cluster: onCluster ? config.cluster : undefined,
    snapshot: { ...settings, plan, git, notes: [...notes, ...planNotes(plan)] },
    name:
      name === undefined
        ? { stem: (file ? toName(parse(file).name) : 'prompt' in work && 'prompt') || 'wave' }
        : { exactly: name },
  };
}

/** The part of a snapshot that does not depend on the plan. Refuses a policy that cannot be kept here. */
export function settingsOf(project: Project, config: Config) {
  const policy = compilePolicy(config.gate, project.dir, callerEnvironment());
  const unfit = whyNotUnattended(policy);
  if (unfit)
    throw new NightlaneError(
      'invalid-config',
      `The gate's ${unfit}`,
      'Nothing was started. Set that, or use "mode: watched".',
    );
  if (policy.isolation === 'sandbox') requireSandbox(callerEnvironment());
  const checkout = existsSync(join(project.dir, CONFIG_FILE)) ? project.dir : (project.repository?.root ?? project.dir);

  const { standby, notify, keepAwake, minFreeDisk } = config;
  const credentials = secretNames(callerEnvironment());
  return { project: project.dir, checkout, policy, standby, notify, keepAwake, minFreeDisk, credentials };
}
