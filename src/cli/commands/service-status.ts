import { plain } from '../../basics/plain.ts';
import { plural } from '../../basics/wording.ts';
import { HOW_TO_DECLARE, openCatalog, select } from '../../service/catalog.ts';
import { serviceStatus } from '../../service/status.ts';
import { type Synced, syncServices } from '../../service/sync.ts';
import { type JsonOption, print, report, warn } from '../print.ts';
import { renderServices } from '../render/services.ts';

/* These two run from shells' and agents' start-up hooks, and so load as little as they can. */

export async function status(names: string[], options: JsonOption): Promise<void> {
  const catalog = await openCatalog(process.cwd());
  if (catalog.fault && catalog.entries.length === 0) throw catalog.fault;
  if (catalog.fault)
    warn(`Only the services that have been started are shown. nightlane.yaml has ${catalog.fault.message}`);
  report({ services: select(catalog, names).map(serviceStatus) }, options, ({ services }) =>
    services.length > 0 ? renderServices(services) : `This project has no services. ${HOW_TO_DECLARE}`,
  );
}

export async function sync(names: string[], options: JsonOption): Promise<void> {
  // An agent's start-up hook runs in lanes too, whose unmerged files must not be deployed.
  const services = process.env.NIGHTLANE_LANE ? [] : await syncServices(await openCatalog(process.cwd()), names);
  if (services.some(({ error }) => error)) process.exitCode = 1;
  if (options.json) return report({ services }, options, String);
  for (const service of services) {
    if (service.error) warn(`SYNC FAILED for ${service.name}: ${service.error}`);
    else if (service.action !== 'unchanged' && service.action !== 'skipped')
      print(plain(`${service.name}: ${renderSynced(service)}`));
  }
}

function renderSynced({ copied, removed, built, action }: Synced): string {
  const steps = [
    copied.length > 0 && `copied ${plural(copied.length, 'file')}`,
    removed.length > 0 && `removed ${plural(removed.length, 'file')}`,
    built && 'built',
    action !== 'updated' && action,
  ];
  return steps.filter(Boolean).join(', ');
}
