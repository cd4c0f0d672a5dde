import { plain } from '../../basics/plain.ts';
import { shortCommit } from '../../basics/wording.ts';
import { check as runCheck } from '../../proof/check.ts';
import * as decide from '../../proof/decide.ts';
import { selfcheck } from '../../proof/selfcheck.ts';
import { NightlaneError } from '../../store/errors.ts';
import { isPerson } from '../../wave/nesting.ts';
import { type JsonOption, report, warn } from '../print.ts';
import { renderCheck } from '../render/check.ts';
import { paint, table } from '../render/text.ts';

const EXIT_CODES = { same: 0, additive: 0, regressed: 1, inconclusive: 3 };

export async function check(
  options: JsonOption & { against?: string; only?: string; selfcheck?: boolean },
): Promise<void> {
  if (options.selfcheck) return checkTheEngine(options);
  const onDelay = (what: string) => warn(`waiting for ${what}`);
  const result = await runCheck({ cwd: process.cwd(), against: options.against, only: options.only, onDelay });
  report(result, options, renderCheck);
  process.exitCode = EXIT_CODES[result.verdict];
}

export async function waive(id: string, options: JsonOption & { why: string }): Promise<void> {
  if (!options.why.trim()) throw new NightlaneError('usage', '--why is empty.', 'Say why this difference is meant.');
  const waiver = await decide.waive(process.cwd(), id, options.why, isPerson());
  report(waiver, options, ({ journey, summary, sealed }) =>
    plain(
      `Waived${sealed ? ' a sealed finding' : ''} until the next ship: ${journey}: ${summary}\nNext: nightlane check`,
    ),
  );
}

export async function ship(ref: string | undefined, options: JsonOption): Promise<void> {
  if (!isPerson())
    throw new NightlaneError('refused', 'Only a person can ship.', 'Tell the user that the check is clean.');
  report(await decide.ship(process.cwd(), ref), options, ({ reference, file, changed }) =>
    changed
      ? `The reference is now ${shortCommit(reference)}.\nNext: commit ${file}`
      : `${shortCommit(reference)} is the reference already.`,
  );
}

async function checkTheEngine(options: JsonOption): Promise<void> {
  const cases = await selfcheck();
  const passed = cases.every((each) => each.passed);
  const rows = cases.map((each) => [
    each.product,
    each.edit,
    each.verdict,
    each.passed ? paint('green', 'right') : paint('red', 'WRONG'),
  ]);
  report({ passed, cases }, options, () => table(['product', 'edit', 'verdict', ''], rows).join('\n'));
  process.exitCode = passed ? 0 : 1;
}
