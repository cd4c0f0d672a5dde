import type { CheckSettings } from '../config/check.ts';
import { commandUnit } from './commands.ts';
import { libraryUnit } from './library/unit.ts';
import { serverUnit } from './servers/unit.ts';
import type { Unit } from './types.ts';

export function unitsOf({ commands = [], servers = [], libraries = [] }: CheckSettings): Unit[] {
  return [...commands.map(commandUnit), ...servers.map(serverUnit), ...libraries.map(libraryUnit)];
}
