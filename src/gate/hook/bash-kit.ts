import { readBash } from '../bash/reader.ts';
import { RULES } from '../rules/index.ts';
import type { Kit } from '../shells.ts';

/** The command has turned out to need the readers for Windows. */
export class NeedsWholeKit extends Error {}

function missing(): never {
  throw new NeedsWholeKit();
}

/** Enough for most commands, and half as much to load. */
export const BASH_KIT: Kit = {
  bash: readBash,
  powershell: missing,
  cmd: missing,
  rules: RULES,
  windowsProgram: missing,
  windowsScript: missing,
};
