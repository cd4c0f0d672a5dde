import { join } from 'node:path';
import { parseObject } from '../../basics/json.ts';
import { readUserText } from '../../config/text.ts';

export interface PackageJson {
  name?: string;
  bin?: string | Record<string, string>;
  main?: string;
  exports?: unknown;
  scripts?: Record<string, string>;
  dependencies?: object;
  devDependencies?: object;
}

/** The project's package.json. Empty if it has none that can be read. */
export function readPackageJson(dir: string): PackageJson {
  const read = readUserText(join(dir, 'package.json'));
  return ('text' in read && parseObject(read.text)) || {};
}
