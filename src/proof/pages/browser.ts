import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { attempt } from '../../os/errno.ts';
import { findProgram } from '../../os/programs.ts';
import type { Environment } from '../../os/types.ts';

export type Chromium = { path: string } | { couldNotRun: string };

const ON_PATH = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser', 'chrome', 'microsoft-edge'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Google Chrome for Testing', 'Microsoft Edge'];
const WINDOWS_APPS = [
  'Google/Chrome/Application/chrome',
  'Chromium/Application/chrome',
  'Microsoft/Edge/Application/msedge',
];
const inBundle = (app: string) => `${app}.app/Contents/MacOS/${app}`;
const DOWNLOADED = ['chrome', 'chrome-headless-shell', 'headless_shell', ...MAC_APPS.map(inBundle)];

/** Call it outside the sandbox, which has another home folder. */
export function findChromium(env: Environment): Chromium {
  const chosen = env.NIGHTLANE_CHROMIUM;
  for (const candidate of chosen ? [chosen] : candidates(env)) {
    const path = findProgram(candidate, env, process.cwd());
    if (path) return { path };
  }
  const problem = chosen ? `NIGHTLANE_CHROMIUM is ${chosen}, which is no program` : 'no Chromium was found';
  return {
    couldNotRun: `${problem}. Install Chromium or Chrome (npx playwright-core install chromium), or set NIGHTLANE_CHROMIUM to its path`,
  };
}

/** Downloads come first: they do not update themselves, and Ubuntu's own Chromium is a snap, which no sandbox can start. */
function* candidates(env: Environment): Generator<string> {
  const home = env.HOME ?? homedir();
  const caches = [env.XDG_CACHE_HOME ?? join(home, '.cache'), join(home, 'Library/Caches'), env.LOCALAPPDATA];
  const playwright = [env.PLAYWRIGHT_BROWSERS_PATH, ...caches.map((each) => each && join(each, 'ms-playwright'))];
  const puppeteer = env.PUPPETEER_CACHE_DIR ?? join(home, '.cache/puppeteer');
  const releases = [
    ...playwright.flatMap((folder) => inside(folder, /^chromium/)),
    ...inside(puppeteer, /^chrome/).flatMap((folder) => inside(folder, /\d/)),
  ];
  for (const folder of releases.flatMap((release) => inside(release, /^chrome/)))
    yield* DOWNLOADED.map((program) => join(folder, program));
  yield* ON_PATH;
  for (const folder of ['/Applications', join(home, 'Applications')])
    yield* MAC_APPS.map((app) => join(folder, inBundle(app)));
  for (const folder of [env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA])
    if (folder) yield* WINDOWS_APPS.map((app) => join(folder, app));
}

/** The newest release first. */
function inside(folder: string | undefined, pattern: RegExp): string[] {
  if (!folder) return [];
  const names = (attempt(() => readdirSync(folder)) ?? []).filter((name) => pattern.test(name));
  return names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })).map((name) => join(folder, name));
}
