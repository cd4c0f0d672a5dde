import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { BIN, until } from './world.js';

export async function startBoard(world) {
  const server = world.start(['board', '--json']);
  return { server, ...JSON.parse(await until(() => server.seen.stdout.includes('\n') && server.seen.stdout)) };
}

export function launchBrowser() {
  return chromium.launch({ executablePath: join(BIN, 'chromium'), args: ['--disable-background-networking'] });
}

/** `faults` gathers script errors, what the security policy blocked, and requests to any other origin. */
export async function openPage(browser, url, options) {
  const page = await (await browser.newContext(options)).newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  await page.goto(url);
  return {
    page,
    faults,
    sees: (text) => page.getByText(text).first().waitFor(),
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).first().click(),
    follow: (name) => page.getByRole('link', { name }).first().click(),
  };
}
