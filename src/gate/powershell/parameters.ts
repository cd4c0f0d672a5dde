import { FALSE, TRUE, textsOf, type Value } from './values.ts';

/** `-Name`, `-Name:value`, or a value alone. */
export interface Argument {
  name?: string;
  value?: Value;
}

export interface Bound {
  named: Map<string, Value>;
  /** What no parameter took. */
  rest: Value;
  has(name: string): boolean;
  texts(name: string): string[];
}

const COMMON =
  'erroraction|ea warningaction|wa informationaction|infa progressaction errorvariable|ev warningvariable|wv outvariable|ov outbuffer pipelinevariable|pv encoding credential verbose? debug? confirm? whatif?';

/**
 * Binds arguments as PowerShell would: by any start of a name, and then by position. In `signature`, `#` ends a
 * parameter that may be given by position, `?` a switch, and `|` parts a parameter's names.
 */
export function bind(args: Argument[], signature: string): Bound {
  const parameters = `${signature} ${COMMON}`
    .trim()
    .split(/\s+/)
    .map((entry) => ({ names: entry.replace(/[#?]$/, '').split('|'), sign: entry.at(-1) }));
  const named = new Map<string, Value>();
  const loose: Value[] = [];
  for (let at = 0; at < args.length; at++) {
    const { name, value } = args[at] ?? {};
    if (name === undefined) {
      loose.push(value ?? []);
      continue;
    }
    const given = name.toLowerCase();
    const parameter =
      parameters.find(({ names }) => names.includes(given)) ??
      parameters.find(({ names }) => names.some((each) => each.startsWith(given)));
    // One that is not known is taken for a switch, so that it hides no path.
    const takesNext = parameter && parameter.sign !== '?' && !value && args[at + 1]?.name === undefined;
    named.set(parameter?.names[0] ?? given, value ?? (takesNext ? (args[++at]?.value ?? []) : [TRUE]));
  }
  for (const {
    names: [name = ''],
    sign,
  } of parameters)
    if (sign === '#' && !named.has(name) && loose.length > 0) named.set(name, loose.shift() ?? []);
  const texts = (name: string) => textsOf(named.get(name));
  return { named, rest: loose.flat(), texts, has: (name) => named.has(name) && texts(name).join() !== FALSE };
}

/** The arguments as a program gets them. */
export function wordsOf(args: Argument[]): string[] {
  return args.flatMap(({ name, value }) =>
    name === undefined ? textsOf(value) : `-${name}${value ? `:${textsOf(value).join(',')}` : ''}`,
  );
}
