import type { Command } from 'commander';
import { defineReport } from './shared.ts';

export function defineUpkeepCommands(program: Command): void {
  defineReport(program, 'init', 'write nightlane.yaml from what the project has', ['init']).action(async (options) =>
    (await import('../commands/init.ts')).init(options),
  );
}
