import type { Locator, Page } from 'playwright-core';
import type { PageJourney } from '../../config/check.ts';

type Step = PageJourney['steps'][number];

const CLICKABLE = ['button', 'link', 'tab', 'menuitem', 'option', 'checkbox', 'radio', 'switch'] as const;

export async function takeStep(page: Page, baseUrl: string, step: Step): Promise<void> {
  const { click, hover, fill, select, check, uncheck, press, goto, waitFor } = step;
  if (click) await (await control(page, click)).click();
  if (hover) await (await control(page, hover)).hover();
  if (fill) await (await field(page, fill.label)).fill(fill.value);
  if (select) await (await field(page, select.label)).selectOption(select.value);
  if (check) await (await field(page, check)).check();
  if (uncheck) await (await field(page, uncheck)).uncheck();
  if (press) await page.keyboard.press(press);
  if (goto) await page.goto(baseUrl + goto);
  if (waitFor) await best([page.getByText(waitFor)]);
}

/** As `click "Sign in"`. A value that is filled in may be a password, and is left out. */
export function describeStep(step: Step): string {
  const [[action, target] = []] = Object.entries(step);
  return `${action} ${JSON.stringify(typeof target === 'object' ? target.label : target)}`;
}

function control(page: Page, name: string): Promise<Locator> {
  const byRole = (exact: boolean) => either(CLICKABLE.map((role) => page.getByRole(role, { name, exact })));
  return best([byRole(true), page.getByText(name, { exact: true }), byRole(false)]);
}

function field(page: Page, label: string): Promise<Locator> {
  return best(
    [true, false].flatMap((exact) => [page.getByLabel(label, { exact }), page.getByPlaceholder(label, { exact })]),
  );
}

/** Waits for any of them to be seen, and takes the earliest in the list. */
async function best(choices: Locator[]): Promise<Locator> {
  const visible = choices.map((each) => each.filter({ visible: true }));
  const any = either(visible).first();
  await any.waitFor().catch((error: Error) => {
    throw error.name === 'TimeoutError' ? new Error('the page shows nothing by that name') : error;
  });
  for (const each of visible) if ((await each.count()) > 0) return each.first();
  return any;
}

function either(locators: Locator[]): Locator {
  return locators.reduce((all, each) => all.or(each));
}
