import type { ParameterExpansionPart, Word } from 'unbash';
import type { Environment } from '../../os/types.ts';
import { ANY, derivedFrom, hasOpaquePart, isKnown, OWN_PID, SOME, wildcardPattern } from '../unknown.ts';
import type { Scope } from './scope.ts';

const NUMBERS = ['RANDOM', 'SRANDOM', 'SECONDS', 'LINENO', 'UID', 'EUID', 'EPOCHSECONDS', '?', '#'];
const OWN_PIDS = ['$', '!', 'BASHPID'];
/** Matching is quadratic, so only values of the size of a path are trimmed. */
const LONGEST_TRIMMED = 512;

/** Undefined if neither the line nor its environment has set it. */
export function lookUp(name: string, scope: Scope, env: Environment): string[] | undefined {
  const { variables } = scope;
  if (/^[1-9]\d*$/.test(name)) {
    const args = variables.get('@') ?? [];
    return [args[Number(name) - 1] ?? (args.some(hasOpaquePart) ? ANY : '')];
  }
  if (OWN_PIDS.includes(name)) return [OWN_PID];
  if (NUMBERS.includes(name)) return [SOME];
  if (name === 'PWD') return [scope.cwd];
  const inherited = name === 'OLDPWD' || !Object.hasOwn(env, name) ? undefined : env[name];
  return variables.get(name === '*' ? '@' : name) ?? (inherited === undefined ? undefined : [inherited]);
}

export function expandParameter(
  part: ParameterExpansionPart,
  scope: Scope,
  env: Environment,
  expand: (word: Word) => string,
): string[] {
  const { parameter, prefix, index, operation } = part;
  const subscript = index && expand(index);
  const all = lookUp(parameter, scope, env);
  const isList = parameter === '@' || parameter === '*' || index?.text === '@' || index?.text === '*';
  const values = all && (isList ? all : [/^\d*$/.test(subscript ?? '') ? (all[Number(subscript ?? 0)] ?? '') : ANY]);
  // Operands are expanded whether or not they are used, for the commands in them.
  const operands = Object.values(operation ?? {}).flatMap((each) => (each?.type === 'Word' ? expand(each) : []));
  const [operand = '', replacement = ''] = operands;

  if (prefix) return [prefix === '#' ? SOME : ANY];
  if (!operation) return values ?? [ANY];
  if (operation.type === 'Default') {
    const isSet = values !== undefined && (!operation.operator.startsWith(':') || values.join('') !== '');
    if (operation.operator.endsWith('+')) return [isSet ? operand : ''];
    if (isSet || operation.operator.endsWith('?')) return values ?? [ANY];
    if (operation.operator.endsWith('=')) scope.variables.set(parameter, [operand]);
    return [operand];
  }
  return (values ?? [ANY]).map((value) => {
    if (value.length > LONGEST_TRIMMED || hasOpaquePart(operand) || operand.length > 40) return derivedFrom(value);
    if (operation.type === 'Remove') return trim(value, operation.operator, operand);
    if (operation.type !== 'Replace' || !isKnown(operand))
      return value.includes(SOME) && !value.includes('/') ? SOME : derivedFrom(value);
    return operation.operator === '//'
      ? value.replaceAll(operand, () => replacement)
      : value.replace(operand, () => replacement);
  });
}

function trim(value: string, operator: '#' | '##' | '%' | '%%', operand: string): string {
  const pattern = new RegExp(`^${wildcardPattern(operand).replace(/(\.\*)+/g, '.*')}$`, 's');
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  if (operator.length === 2) lengths.reverse();
  if (operator.startsWith('#')) return value.slice(lengths.find((length) => pattern.test(value.slice(0, length))) ?? 0);
  return value.slice(
    0,
    value.length - (lengths.find((length) => pattern.test(value.slice(value.length - length))) ?? 0),
  );
}
