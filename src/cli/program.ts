import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { defineCheckCommands } from './define/check.ts';
import { defineDoorCommands } from './define/doors.ts';
import { defineGateCommands } from './define/gate.ts';
import { defineJobCommands } from './define/jobs.ts';
import { defineServiceCommands } from './define/services.ts';
import { defineUpkeepCommands } from './define/upkeep.ts';
import { defineWaveCommands } from './define/waves.ts';

/** Only the definitions load here. Each command's code loads when it runs. */
export function buildProgram(): Command {
  const program = new Command('nightlane')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', '\nExample:\n  nightlane run plan.yaml');
  defineWaveCommands(program);
  defineServiceCommands(program);
  defineJobCommands(program);
  defineGateCommands(program);
  defineCheckCommands(program);
  defineDoorCommands(program);
  defineUpkeepCommands(program);
  return program;
}
