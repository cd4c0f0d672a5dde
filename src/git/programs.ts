/** The settings that make git run a program on a worktree's files. */
export const PROGRAM_SETTINGS = String.raw`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|diff\..*\.(textconv|command)|hook\..*\.command|lfs\.(extension|customtransfer)\..*)$`;

export type ProgramSettings = Record<string, string>;

/** Reads the output of `git config -z --get-regexp`. */
export function parseSettings(listing: string): ProgramSettings {
  return Object.fromEntries(
    listing
      .split('\0')
      .filter(Boolean)
      .map((entry) => [entry.replace(/\n.*/s, ''), entry.replace(/^[^\n]*\n?/, '')]),
  );
}

/** Variables that put each setting back to what it was, or else to nothing. They can hold any key, which -c cannot. */
export function overrides(
  present: ProgramSettings,
  trusted: ProgramSettings,
  firstIndex: number,
): Record<string, string> {
  // An empty merge driver would succeed, and drop the other side's changes.
  const harmless = (key: string) =>
    key.endsWith('.driver') || key.endsWith('.required') ? 'false' : key.startsWith('hook.') ? 'true' : '';
  const changed = Object.keys(present).filter((key) => present[key] !== trusted[key]);
  const variables = changed.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${firstIndex + index}`, key],
    [`GIT_CONFIG_VALUE_${firstIndex + index}`, trusted[key] ?? harmless(key)],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(firstIndex + changed.length) };
}
