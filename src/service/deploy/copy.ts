import { constants, copyFileSync, lstatSync, mkdirSync, readlinkSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Files } from '../../config/services/definition.ts';
import { attempt, succeeds } from '../../os/errno.ts';
import { rename } from '../../os/files.ts';
import type { Differences } from './compare.ts';

/** Inside the copy, since only a rename within one file system is atomic. */
const STAGING = '.nightlane-staging';

/** Copies all that has changed next to its place. If this fails, the deployed files are as they were. */
export function stage({ from, to }: Files, { changed }: Differences): void {
  discardStaged({ to });
  if (changed.length > 0) mkdirSync(join(to, STAGING), { recursive: true });
  for (const [index, path] of changed.entries()) {
    const [source, staged] = [join(from, path), join(to, STAGING, String(index))];
    if (lstatSync(source).isSymbolicLink()) symlinkSync(readlinkSync(source), staged);
    else copyFileSync(source, staged, constants.COPYFILE_FICLONE);
  }
}

/** Each file is the old one or the new, never a part. */
export function putInPlace({ to }: Files, { changed, removed, folders }: Differences): void {
  for (const path of removed) {
    rmSync(join(to, path), { force: true });
    for (let folder = dirname(path); folder !== '.' && succeeds(() => rmdirSync(join(to, folder))); )
      folder = dirname(folder);
  }
  for (const [path, mode] of folders) mkdirSync(join(to, path), { recursive: true, mode: mode | 0o700 });
  for (const [index, path] of changed.entries()) {
    const place = join(to, path);
    if (attempt(() => lstatSync(place).isDirectory()) && !succeeds(() => rmdirSync(place)))
      throw new Error(`${place} is now to be a file, and is a folder with files that no sync put there`);
    rename(join(to, STAGING, String(index)), place);
  }
}

export function discardStaged({ to }: Pick<Files, 'to'>): void {
  attempt(() => rmSync(join(to, STAGING), { recursive: true, force: true }));
}
