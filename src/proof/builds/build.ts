import { cpSync, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { HOUR } from '../../basics/duration.ts';
import { inferSetup } from '../../config/setup.ts';
import { judgeCommand } from '../../gate/judge.ts';
import { CACHES, type Mount, sandboxed, shownThroughTmp } from '../../gate/sandbox.ts';
import { describeEnding, succeeded } from '../../job/describe.ts';
import type { JobSpec } from '../../job/record.ts';
import { shellCommand } from '../../os/programs.ts';
import { listFolder } from '../../store/files.ts';
import { makeFolder } from '../../store/home.ts';
import type { Bench } from '../types.ts';
import { Copy } from './copy.ts';
import { backdate } from './files.ts';
import { withSharedPackages } from './packages.ts';
import type { Workshop } from './workshop.ts';

const BUILD_DEADLINE_MS = HOUR;
const PATIENCE_MS = 3000;

export interface Recipe {
  /** Undefined when it is to be inferred. */
  setup: string[] | undefined;
  build: string[];
}

export class BuildFailure extends Error {}

/** One tree, set up and built when it is first needed. It is never run itself: runs get copies of it. */
export class Build {
  readonly tree: string;
  readonly recipe: Recipe;
  readonly #workshop: Workshop;
  readonly #idle: Copy[] = [];
  #folder: Promise<string> | undefined;

  constructor(workshop: Workshop, tree: string, recipe: Recipe) {
    this.#workshop = workshop;
    this.tree = tree;
    this.recipe = recipe;
  }

  /** Rejects with a BuildFailure if its setup or its build fails. */
  ready(): Promise<string> {
    this.#folder ??= this.#make();
    return this.#folder;
  }

  async use<T>(run: (bench: Bench) => Promise<T>): Promise<T> {
    const folder = await this.ready();
    return this.#workshop.withCore(async () => {
      const copy = this.#idle.pop() ?? new Copy(this.#workshop, folder);
      const result = await this.#workshop.undisturbed(() => copy.use(run));
      this.#idle.push(copy);
      return result;
    });
  }

  async #make(): Promise<string> {
    const { trees, repository } = this.#workshop.settings;
    const folder = this.#workshop.newFolder();
    for (const submodule of await trees.export(this.tree, folder)) {
      const source = join(repository.root, submodule);
      if (existsSync(source))
        cpSync(source, join(folder, submodule), {
          recursive: true,
          verbatimSymlinks: true,
          filter: (path) => basename(path) !== '.git',
        });
      this.#workshop.gaps.add(`The submodule ${submodule}: both builds had it as it is in your checkout.`);
    }
    backdate(folder);
    const cwd = join(folder, repository.subfolder);
    if (!existsSync(cwd)) throw new BuildFailure(`it has no folder ${repository.subfolder}`);
    const { setup = [inferSetup(listFolder(cwd))?.command ?? []].flat(), build } = this.recipe;

    await withSharedPackages(this.#workshop, cwd, build.length > 0 ? [] : setup, async () => {
      for (const command of setup) await this.#step('setup', command, folder, cwd);
    });
    for (const command of build) await this.#step('build', command, folder, cwd);
    return folder;
  }

  #confined(job: Pick<JobSpec, 'command' | 'cwd' | 'env'>, folder: string): typeof job {
    const { confinesBuilds, env } = this.#workshop.settings;
    if (!confinesBuilds) return job;
    const mounts: Mount[] = [
      { kind: 'writable', path: '/tmp', from: makeFolder(`${folder}-tmp`) },
      ...shownThroughTmp([env.HOME], job),
      { kind: 'writable', path: folder },
    ];
    return { ...job, command: sandboxed(job.command, job.cwd, mounts, env), env: { ...job.env, ...CACHES } };
  }

  /** These keep the network and the caller's home, for the sake of registries and their caches. */
  async #step(kind: 'setup' | 'build', command: string, folder: string, cwd: string): Promise<void> {
    const { env: callers, policy, home, scratch, repository } = this.#workshop.settings;
    const env = { ...callers, GIT_CEILING_DIRECTORIES: scratch, HUSKY: '0' };
    const subject = `the ${kind} command \`${command}\``;
    const verdict = judgeCommand(command, policy, {
      role: 'setup',
      cwd,
      folder,
      checkout: repository.root,
      stateHome: home,
      env,
    });
    if (verdict.decision !== 'allow') throw new BuildFailure(`the gate refused ${subject}\n${verdict.reason}`);

    const impatience = setTimeout(() => this.#workshop.tellOfDelay(subject), PATIENCE_MS);
    const { job, stdout, stderr } = await this.#workshop
      .undisturbed(() =>
        this.#workshop.run(
          this.#confined({ command: shellCommand(command, env), cwd, env }, folder),
          BUILD_DEADLINE_MS,
        ),
      )
      .finally(() => clearTimeout(impatience));
    const output = `${stdout}${stderr}`.replaceAll(cwd, '.').trimEnd().split('\n').slice(-20).join('\n');
    if (!succeeded(job)) throw new BuildFailure(`${subject} ${describeEnding(job)}\n${output}`);
  }
}
