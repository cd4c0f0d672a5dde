import type { Environment } from '../os/types.ts';

const SECRET_NAME =
  /(^|_)((API|ACCESS)?_?KEY(_ID)?|(AUTH)?TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|AUTH|PAT)S?($|_)|PASSWORD$/i;
/** Git's own numbered settings, and settings that count tokens. */
const LOOKALIKE = /^GIT_CONFIG_KEY_|MAX_\w*TOKENS?|_TOKEN_LIMIT/i;

/** The variables that are set, and named like credentials. */
export function secretNames(env: Environment): string[] {
  return Object.keys(env)
    .filter((name) => env[name] && SECRET_NAME.test(name) && !LOOKALIKE.test(name))
    .sort();
}
