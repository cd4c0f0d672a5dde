import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { withNeeds } from '../config/services/definition.ts';
import { messageOf } from '../store/errors.ts';
import { type Catalog, type Entry, select } from './catalog.ts';
import type { Deployed } from './deploy/deploy.ts';
import { isCurrent, readDeployment } from './deploy/record.ts';
import { readOrder } from './state.ts';

export interface Synced extends Deployed {
  name: string;
  /** `updated` is a copy that changed with no restart. `skipped` is one that was never deployed. */
  action: 'unchanged' | 'skipped' | 'updated' | 'restarted' | 'failed';
  error?: string;
}

const NOTHING: Deployed = { copied: [], removed: [], built: false };

/** Updates deployed copies, and restarts the services whose files or definition have changed, each after its needs. */
export async function syncServices(catalog: Catalog, names: string[]): Promise<Synced[]> {
  if (catalog.fault) throw catalog.fault;
  const named = select(catalog, names).filter(({ isDeclared }) => isDeclared);
  const services = named.map(({ service }) => service);
  const results: Synced[] = [];
  for (const service of withNeeds(services, services))
    for (const entry of named.filter((each) => each.service === service)) results.push(await syncOne(catalog, entry));
  return results;
}

async function syncOne(catalog: Catalog, entry: Entry): Promise<Synced> {
  const { home } = catalog;
  const { name, service } = entry;
  const isStarted = (readOrder(entry.dir)?.wanted ?? 'down') !== 'down';
  if (service.files && !existsSync(service.files.to) && !isStarted) return { name, action: 'skipped', ...NOTHING };
  if ((!service.files || isCurrent(home, service.files)) && !isOutdated(home, entry))
    return { name, action: 'unchanged', ...NOTHING };

  const [{ deploy }, { halt, inControl, launch, whyNotUp }] = await Promise.all([
    import('./deploy/deploy.ts'),
    import('./control.ts'),
  ]);
  let deployed: Deployed;
  try {
    deployed = await deploy(catalog, entry);
  } catch (error) {
    return { name, action: 'failed', ...NOTHING, error: `it was not restarted, since ${messageOf(error)}` };
  }

  // Asked again under the lock: of two syncs at once, the second finds that the first has done it.
  const isRestarted =
    isOutdated(home, entry) &&
    (await inControl(entry, async () => {
      if (!isOutdated(home, entry)) return false;
      await halt(home, entry, 'paused');
      launch(home, entry, { isRestart: true });
      return true;
    }));
  const error = isRestarted ? await whyNotUp(entry) : undefined;
  if (error) return { name, action: 'failed', ...deployed, error: `it did not come back: ${error}` };
  const isUpdated = deployed.built || deployed.copied.length + deployed.removed.length > 0;
  return { name, action: isRestarted ? 'restarted' : isUpdated ? 'updated' : 'unchanged', ...deployed };
}

/** One that a person has stopped, or never started, is not. */
export function isOutdated(home: string, { dir, service }: Entry): boolean {
  const order = readOrder(dir);
  if (order?.wanted !== 'up') return order?.wanted === 'paused';
  const revision = service.files && readDeployment(home, service.files).revision;
  return order.revision !== revision || !isDeepStrictEqual(order.service, JSON.parse(JSON.stringify(service)));
}
