export const CONFIG_FILE = 'nightlane.yaml';
export const MISNAMED_CONFIG = 'nightlane.yml';

/** Lane ids and wave names become folders and branches on every system. */
export const NAME_PATTERN = /^[a-z0-9][a-z0-9-]{0,63}$/;
export const NAME_RULE = 'lower-case letters, digits and hyphens, at most 64, and not a hyphen first';

/** The nearest valid name, with room for a number after it. */
export function toName(text: string): string {
  const letters = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return letters
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 56)
    .replace(/^-|-$/g, '');
}
