import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { CONFIG_FILE } from '../config/names.ts';
import { localGate } from '../gate/policy/local.ts';
import { NightlaneError } from '../store/errors.ts';
import { projectPrograms } from './toolchain.ts';

export interface Initialised {
  file: string;
  allowPrograms: string[];
}

/** Writes a nightlane.yaml in the folder, from what the project has. */
export async function initProject(dir: string): Promise<Initialised> {
  const file = join(dir, CONFIG_FILE);
  if (existsSync(file))
    throw new NightlaneError(
      'usage',
      `${file} exists already, and was left as it is.`,
      'Edit it, or move it away and run init again.',
    );
  const { policy, setting } = await localGate(dir);
  const { own, everyday } = projectPrograms(policy, { ...setting, folder: setting.cwd });
  const allowPrograms = [...own, ...everyday];
  writeFileSync(file, template(allowPrograms), { flag: 'wx' });
  return { file, allowPrograms };
}

function template(programs: string[]): string {
  const list = programs.map((name) => stringify(name).trim()).join(', ');
  return `# Every key is optional.

# setup: npm ci          # prepares each new worktree; by default inferred from the lockfile

gate:
  mode: watched          # confirm | watched | unattended
  isolation: none        # unattended needs one of: sandbox | container | vm | account
  # The programs that lanes may run, from this project's toolchain and scripts. Empty: any.
  allowPrograms: [
${list.replace(/(.{1,96})(?: |$)/g, '    $1\n')}    ]
  denyPatterns: []       # regular expressions, for each command as it is parsed
  roots: []              # folders beside the project that commands may change
  allowHosts: []         # fetches that need no asking
`;
}
