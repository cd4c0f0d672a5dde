import type { Disk } from './disk.ts';
import { baseName, mayBeNamed, namesOf } from './paths.ts';
import { isKnown, SOME } from './unknown.ts';

const MAX_FOLDERS = 2000;

/** The files that a path with wildcards stands for. A name that is not known, with more after it, is any depth. */
export function filesMatching(disk: Disk, path: string): string[] {
  const below = (folder: string) =>
    disk
      .list(folder)
      .filter((name) => name !== 'node_modules' && name !== '.git')
      .map((name) => `${folder}/${name}`);
  const step = (folders: string[], pattern: string) => {
    if (pattern !== SOME)
      return folders.flatMap((folder) =>
        isKnown(pattern) ? `${folder}/${pattern}` : below(folder).filter((each) => mayBeNamed(pattern, baseName(each))),
      );
    const all = new Set(folders);
    for (const folder of all)
      for (const each of all.size < MAX_FOLDERS ? below(folder) : []) if (disk.isFolder(each)) all.add(each);
    return [...all];
  };
  return namesOf(path)
    .reduce(step, [''])
    .filter((each) => disk.exists(each));
}
