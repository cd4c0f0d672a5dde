import { plain } from '../../basics/plain.ts';
import { openCatalog, select } from '../../service/catalog.ts';
import { readLog } from '../../service/log.ts';
import { type ServiceOutcome, startServices, stopServices } from '../../service/operate.ts';
import { readOrder, servicePaths } from '../../service/state.ts';
import { type ServiceStatus, serviceStatus } from '../../service/status.ts';
import { isOutdated } from '../../service/sync.ts';
import { sweepDaily } from '../../upkeep/gc/daily.ts';
import { atLogin, type InstallOptions, installAtLogin } from '../../upkeep/login/install.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, print, printBytes, report, warn } from '../print.ts';
import { serviceDetail } from '../render/services.ts';
import { paint } from '../render/text.ts';

type StartOptions = JsonOption & { timeout?: number; detach?: boolean };

const onlyForPeople = () =>
  refuseInsideLane("control the user's services", 'Name the service in the lane\'s "services".');

export async function start(names: string[], options: StartOptions, restart: boolean): Promise<void> {
  onlyForPeople();
  const catalog = await openCatalog(process.cwd());
  const onSetback = (status: ServiceStatus) => warn(`${status.name}: ${serviceDetail(status)}`);
  const outcomes = await startServices(catalog, names, {
    restart,
    timeoutMs: options.timeout,
    detach: options.detach,
    onSetback,
  });
  for (const entry of catalog.entries.filter(({ name }) =>
    outcomes.some((each) => each.name === name && each.action === 'unchanged'),
  ))
    if (isOutdated(catalog.home, entry))
      warn(`${entry.name} has changed since it was started. To apply that: nightlane service sync`);
  tell(outcomes, options);
  sweepDaily(catalog.project);
}

export async function down(names: string[], options: JsonOption): Promise<void> {
  onlyForPeople();
  tell(await stopServices(await openCatalog(process.cwd()), names), options);
}

export async function logs(names: string[], options: JsonOption & { follow?: boolean; lines?: number }): Promise<void> {
  const entries = select(await openCatalog(process.cwd()), names);
  const all: { service: string; text: string }[] = [];
  const follow = entries.map(async (entry) => {
    const prefix = entries.length > 1 ? paint('cyan', `${entry.name} | `) : '';
    const goesOn = () =>
      Boolean(options.follow) &&
      (readOrder(entry.dir)?.wanted ?? 'down') !== 'down' &&
      serviceStatus(entry).state !== 'fatal';
    for await (const lines of readLog(servicePaths(entry.dir).log, options.lines ?? 200, goesOn)) {
      if (options.json) for (const text of lines) all.push({ service: entry.name, text });
      else await printBytes(lines.map((line) => `${prefix}${plain(line)}\n`).join(''));
    }
  });
  await Promise.all(follow);
  if (options.json) report({ entries: all }, options, String);
}

export async function install(names: string[], options: JsonOption & InstallOptions): Promise<void> {
  if (!options.print) onlyForPeople();
  report(await installAtLogin(process.cwd(), names, options), options, ({ action, path, text }) => {
    const said = {
      printed: text.trimEnd(),
      installed: `Wrote ${path}.\nFrom your next login on, it starts the services and resumes interrupted waves. For now: nightlane service up`,
      uninstalled: `Removed ${path}. What is running goes on; to stop it: nightlane service down`,
      unchanged: 'Nothing was installed for this project.',
    };
    return said[action];
  });
}

export async function login(project: string, names: string[]): Promise<void> {
  onlyForPeople();
  const { services, waves } = await atLogin(project, names);
  for (const { wave } of waves) print(`Resumed the wave ${wave}.`);
  if (services.length > 0) tell(services, {});
}

function tell(services: ServiceOutcome[], options: JsonOption): void {
  if (services.some(({ error }) => error)) process.exitCode = 1;
  if (options.json) return void report({ services }, options, String);
  if (services.length === 0) print('This project has no services.');
  for (const { name, action, state, port, error, marker, lastExit, retryAt } of services) {
    const where = state === 'up' && port ? ` ($PORT is ${port})` : '';
    const next =
      state === 'fatal'
        ? marker?.remedy
        : !retryAt && state !== 'starting'
          ? ''
          : `${lastExit?.remedy ?? ''} It keeps trying; see: nightlane service logs ${name}`;
    if (error) warn(`${name}: ${error}\n${next?.trim()}`.trimEnd());
    else if (action === 'unchanged') print(`${name} is ${state} already${where}.`);
    else print(state === 'up' || action === 'stopped' ? `${name} ${action}${where}.` : `${name} is ${state}.`);
  }
}
