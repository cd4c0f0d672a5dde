import { readBash } from './bash/reader.ts';
import { readCmd } from './cmd/reader.ts';
import { atEdge } from './edge.ts';
import { readPowerShell } from './powershell/reader.ts';
import { ALL_RULES } from './rules/windows.ts';
import { defaultShell, type Kit, type Shell } from './shells.ts';
import type { Effect, Policy, Setting, Verdict } from './types.ts';
import { readEffects, verdictOnCommand } from './verdict.ts';
import { windowsProgram } from './windows/programs.ts';
import { windowsScript } from './windows/scripts.ts';

export { verdictOnEdit as judgeEdit } from './verdict.ts';
export type { Shell };

export const WHOLE_KIT: Kit = {
  bash: readBash,
  powershell: readPowerShell,
  cmd: readCmd,
  rules: ALL_RULES,
  windowsProgram,
  windowsScript,
};

/** The verdict on a command line. Nothing is run, and nothing is written. */
export function judgeCommand(text: string, policy: Policy, setting: Setting, shell = defaultShell(setting)): Verdict {
  return verdictOnCommand(WHOLE_KIT, text, policy, setting, shell);
}

export function effectsOf(text: string, policy: Policy, setting: Setting, shell = defaultShell(setting)): Effect[] {
  return readEffects(WHOLE_KIT, text, policy, atEdge(setting), shell);
}
