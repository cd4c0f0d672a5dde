import { initProject } from '../../upkeep/init/init.ts';
import { type JsonOption, report } from '../print.ts';

export async function init(options: JsonOption): Promise<void> {
  report(await initProject(process.cwd()), options, ({ file, allowPrograms, journeys }) =>
    [
      `Wrote ${file}, which allows ${allowPrograms.length} programs.`,
      `Journeys: ${journeys.on} on, ${journeys.commentedOut} commented out.`,
      `Next: read it${journeys.on > 0 ? '' : ', switch on or add a journey'}, commit it so that lanes are checked by it, and run: nightlane check`,
    ].join('\n'),
  );
}
