export interface Arguments {
  operands: string[];
  /** Names are written without their hyphens and separated by spaces, as in `r R recursive`. */
  has(names: string): boolean;
  values(names: string): string[];
}

/**
 * Splits arguments the way getopt would. `valued` names the options that take a value. With `inOrder`, the first
 * operand ends the options, as it does for a program that runs another.
 */
export function parseArguments(args: string[], valued = '', { inOrder = false } = {}): Arguments {
  const takesValue = valued.split(' ');
  const options: [string, string | undefined][] = [];
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    const isOperand = arg === '-' || !arg.startsWith('-');
    if (arg === '--' || (isOperand && inOrder)) {
      operands.push(...args.slice(isOperand ? index : index + 1));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (arg.startsWith('--')) {
      const [, name = '', value] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
      options.push([name, value ?? (takesValue.includes(name) ? args[++index] : undefined)]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const letter = arg.charAt(at);
        const isValued = takesValue.includes(letter);
        options.push([letter, isValued ? arg.slice(at + 1) || args[++index] : undefined]);
        if (isValued) break;
      }
    }
  }
  const named = (names: string) => {
    const wanted = names.split(' ');
    return options.filter(([name]) => wanted.includes(name));
  };
  return {
    operands,
    has: (names) => named(names).length > 0,
    values: (names) => named(names).flatMap(([, value]) => value ?? []),
  };
}

/** A set of names, from a text that separates them by spaces. */
export function names(text: string): Set<string> {
  return new Set(text.trim().split(/\s+/));
}
