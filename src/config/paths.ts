import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A path that a person wrote in the file in `dir`. It may begin with `~`. */
export function resolveUserPath(dir: string, path: string): string {
  return resolve(
    dir,
    path.replace(/^~(?=[\\/]|$)/, () => homedir()),
  );
}
