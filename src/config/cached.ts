import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { readRecord, writeRecord } from '../store/files.ts';
import { makeFolder, stateHome } from '../store/home.ts';
import { homePaths } from '../store/layout.ts';
import type { Config } from './config.ts';
import { CONFIG_FILE } from './names.ts';

/** One section of a nightlane.yaml that exists. Parsing YAML would double a hook's time, so it is kept until the file changes. */
export async function cachedSection<Key extends 'gate' | 'services'>(dir: string, key: Key): Promise<Config[Key]> {
  const { dev, ino, size, ctimeNs } = statSync(join(dir, CONFIG_FILE), { bigint: true });
  const [cache, stamp] = [join(homePaths(stateHome()).cache, `${key}-${dev}-${ino}.json`), `${size}/${ctimeNs}`];
  const cached = attempt(() => readRecord<{ stamp: string; settings: Config[Key] }>(cache));
  if (cached?.stamp === stamp) return cached.settings;

  const settings = (await import('./config.ts')).loadValidConfig(dir)[key];
  attempt(() => makeFolder(dirname(cache)) && writeRecord(cache, { stamp, settings }));
  return settings;
}
