import type { Command } from 'commander';
import { defineReport } from './shared.ts';

export function defineUpkeepCommands(program: Command): void {
  defineReport(program, 'init', 'write nightlane.yaml from what the project has', ['init']).action(async (options) =>
    (await import('../commands/init.ts')).init(options),
  );
  defineReport(program, 'doctor', 'say what works here, and what needs you; exits 1 if something does', [
    'doctor',
  ]).action(async (options) => (await import('../commands/upkeep.ts')).doctor(options));
  defineReport(program, 'gc', 'remove what is finished and old, and stop lost jobs', ['gc --dry-run', 'gc --wave tidy'])
    .option('--dry-run', 'say what would go, and change nothing')
    .option('--wave <name>', 'discard this finished wave, merged or not, with its branches')
    .action(async (options) => (await import('../commands/upkeep.ts')).gc(options));
}
