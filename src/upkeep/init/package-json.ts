import { join } from 'node:path';
import { readUserText } from '../../config/text.ts';

export interface Manifest {
  name?: string;
  bin?: string | Record<string, string>;
  main?: string;
  exports?: unknown;
  scripts?: Record<string, string>;
  dependencies?: object;
  devDependencies?: object;
}

/** The project's package.json. Empty if it has none that can be read. */
export function readManifest(dir: string): Manifest {
  const read = readUserText(join(dir, 'package.json'));
  try {
    return ('text' in read && JSON.parse(read.text)) || {};
  } catch {
    return {};
  }
}
