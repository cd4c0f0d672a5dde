import type { Command } from 'commander';
import { defineReport } from './shared.ts';

const commands = () => import('../commands/check.ts');

export function defineCheckCommands(program: Command): void {
  defineReport(
    program,
    'check',
    'run the same journeys on the reference and on the working tree, and show what differs',
    ['check', 'check --against main --only "api GET *"'],
  )
    .option('--against <ref>', 'the commit whose behaviour counts as working')
    .option('--only <pattern>', 'only the journeys whose names hold this; * stands for anything')
    .option('--selfcheck', 'try the engine on tiny broken and unbroken products')
    .action(async (options) => (await commands()).check(options));

  defineReport(program, 'waive <id>', 'accept one exact difference until the next ship', [
    'waive 3f9a1c2e --why "Prices now include tax."',
  ])
    .requiredOption('--why <text>', 'the reason, for the report')
    .action(async (id, options) => (await commands()).waive(id, options));

  defineReport(program, 'ship [ref]', 'make a commit that has been checked the reference (default: HEAD)', [
    'ship',
  ]).action(async (ref, options) => (await commands()).ship(ref, options));
}
