import { basename, join } from 'node:path';
import { listFolder, removeAll } from '../../store/files.ts';
import { makeFolder } from '../../store/home.ts';
import type { Bench } from '../types.ts';
import { CopyBench } from './bench.ts';
import { changedPaths, copyTree, stampTree } from './files.ts';
import type { Workshop } from './workshop.ts';

/** A copy of a build, which serves one run after another. Only what a run changed is put back. */
export class Copy {
  readonly #workshop: Workshop;
  readonly #pristine: string;
  readonly #root: string;
  readonly #tree: string;
  #stamps: Map<string, string> | undefined;

  constructor(workshop: Workshop, pristine: string) {
    this.#workshop = workshop;
    this.#pristine = pristine;
    this.#root = makeFolder(workshop.newFolder());
    this.#tree = join(this.#root, 'project');
  }

  async use<T>(run: (bench: Bench) => Promise<T>): Promise<T> {
    this.#restore();
    this.#stamps = stampTree(this.#tree);
    const bench = new CopyBench(this.#workshop, {
      root: this.#root,
      tree: this.#tree,
      pristine: this.#pristine,
      stamps: this.#stamps,
    });
    try {
      return await run(bench);
    } finally {
      bench.close();
    }
  }

  #restore(): void {
    if (!this.#stamps) {
      copyTree(this.#pristine, this.#tree);
      return;
    }
    for (const name of listFolder(this.#root)) if (name !== basename(this.#tree)) removeAll(join(this.#root, name));
    let restored: string | undefined;
    for (const path of changedPaths(this.#stamps, stampTree(this.#tree))) {
      if (restored !== undefined && path.startsWith(`${restored}/`)) continue;
      removeAll(join(this.#tree, path));
      copyTree(join(this.#pristine, path), join(this.#tree, path));
      restored = path;
    }
  }
}
