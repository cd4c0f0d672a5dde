export type Shortcut = 'exec' | 'hook' | 'status' | 'service';

/**
 * The command lines that run all day, before other commands or from scripts. They have no option to parse, and each
 * has a bundle that holds only what it needs.
 */
export function shortcutFor([command, second = '', ...rest]: string[]): Shortcut | undefined {
  const isPlain = rest.length === 0 || rest.join() === '--json';
  switch (command) {
    case 'exec':
      return second === '--' && rest.length > 0 ? 'exec' : undefined;
    case 'gate':
      return second === 'hook' && rest.length === 1 && !rest[0]?.startsWith('-') ? 'hook' : undefined;
    case 'status':
      return /^\w/.test(second) && isPlain ? 'status' : undefined;
    case 'service':
      return (second === 'status' || second === 'sync') && isPlain ? 'service' : undefined;
    default:
      return undefined;
  }
}
