import { join } from 'node:path';
import { addressOf } from '../config/services/definition.ts';
import { leasePort } from '../job/port.ts';
import { hasKeeper } from '../job/record.ts';
import { callerEnvironment } from '../os/own-process.ts';
import { Changes } from '../store/changes.ts';
import { whyNotDeployed } from './deploy/record.ts';
import { readOrder, readState, servicePaths } from './state.ts';
import { serviceStatus } from './status.ts';
import { supervise } from './supervise.ts';

/** The life of a project's service's supervisor: until the order is withdrawn, or the service is fatal. */
export async function superviseOrder(dir: string): Promise<void> {
  const stopper = new AbortController();
  const changes = new Changes(dir, (file) => file === 'order.json');
  const { service, wanted } = readOrder(dir) ?? {};
  if (!service) return;
  if (wanted !== 'up') stopper.abort();
  void (async () => {
    while (readOrder(dir)?.wanted === 'up') await changes.next();
    stopper.abort();
  })();

  const home = join(dir, '../../../..');
  const { port: earlier, run } = readState(dir);
  const isOurs = hasKeeper(servicePaths(dir).run(run));
  const port = service.port ?? (await leasePort(home, earlier ? { port: earlier, isOurs } : undefined)).port;
  const needs = () => service.needs.map((name) => serviceStatus({ name, dir: join(dir, '..', name) }));
  await supervise({
    dir,
    home,
    service,
    port,
    label: `service/${service.name}`,
    signal: stopper.signal,
    env: () => Object.assign(callerEnvironment(), ...needs().map(({ name, port }) => port && addressOf(name, port))),
    waitsFor() {
      const need = needs().find(({ state }) => state !== 'up');
      return need ? `it needs ${need.name}, which is not up` : service.files && whyNotDeployed(home, service.files);
    },
  });
}
