import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Config, loadConfig } from '../config/config.ts';
import { CONFIG_FILE } from '../config/names.ts';
import { Trees } from '../git/trees.ts';
import { makeFolder } from '../store/home.ts';
import { type GitProject, SHIP_FILE } from './reference.ts';

export function treesOf({ repository }: GitProject, scratch: string): Trees {
  return new Trees(repository, join(scratch, 'git'), posix.join(repository.subfolder, SHIP_FILE));
}

export async function configAt(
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
