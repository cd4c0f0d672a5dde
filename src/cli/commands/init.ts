import { initProject } from '../../upkeep/init.ts';
import { type JsonOption, report } from '../print.ts';

export async function init(options: JsonOption): Promise<void> {
  report(await initProject(process.cwd()), options, ({ file, allowPrograms }) =>
    [
      `Wrote ${file}, which allows ${allowPrograms.length} programs.`,
      'Next: read it, commit it, and try the gate with: nightlane gate check -- "git status"',
    ].join('\n'),
  );
}
