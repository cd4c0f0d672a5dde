import type { Scanner } from './scanner.ts';
import { quoted, subexpression, variable } from './strings.ts';
import { type Node, text } from './syntax.ts';

export const NUMBER =
  /(?:0x[\da-f]+|0b[01]+|(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[+-]?\d+)?)(?:u?[lsy]|[dun])?(?:[kmgtp]b)?(?![\w\\])/iy;
/** From the loosest to the tightest. */
const LEVELS = [
  /[-\u2013-\u2015](?:and|or|xor|band|bor|bxor)\b|\?\?(?!=)/iy,
  /[-\u2013-\u2015](?:[ci]?(?:eq|ne|g[te]|l[te]|(?:not)?(?:like|match|contains|in)|replace|split)|is(?:not)?|as|join|sh[lr])(?![a-z])/iy,
  /\+(?!=)|[-\u2013-\u2015](?![=a-z])/iy,
  /[*/%](?![=>])/y,
  /[-\u2013-\u2015]f(?![a-z])/iy,
  /\.\./y,
];
const UNARY = /[-\u2013-\u2015](?:not|bnot|join|[ci]?split)\b|\+\+|--|[-+!,]/iy;
const TYPE = /\[\s*[a-z_][\w.`+]*(?:\[[\w.,`\s[\]]*?\])*\s*\](?!\])/iy;

const plain = (operator: string) => operator.toLowerCase().replace(/^[\u2013-\u2015]/, '-');

/** Between the brackets of a call, a comma ends the expression. */
export function expression(scanner: Scanner, takesCommas = true): Node {
  const condition = binary(scanner, 0, takesCommas);
  if (!scanner.spaces().take(/\?(?!\?)/y)) return condition;
  const body = expression(scanner.lines(), takesCommas);
  scanner.expect(/:/y);
  return { type: 'choice', clauses: [{ condition, body }, { body: expression(scanner.lines(), takesCommas) }] };
}

function binary(scanner: Scanner, level: number, takesCommas: boolean): Node {
  const pattern = LEVELS[level];
  if (!pattern) return takesCommas ? commaList(scanner, unary) : unary(scanner);
  let left = binary(scanner, level + 1, takesCommas);
  for (let operator = scanner.spaces().take(pattern); operator; operator = scanner.spaces().take(pattern))
    left = { type: 'binary', operator: plain(operator), left, right: binary(scanner.lines(), level + 1, takesCommas) };
  return left;
}

export function commaList(scanner: Scanner, item: (scanner: Scanner) => Node): Node {
  const first = item(scanner);
  const items = [first];
  while (scanner.spaces().take(/,/y)) items.push(item(scanner.lines()));
  return items.length === 1 ? first : { type: 'list', items };
}

function unary(scanner: Scanner): Node {
  const operator = scanner.take(UNARY);
  if (operator)
    return { type: 'unary', operator: plain(operator), operand: scanner.nested(() => unary(scanner.lines())) };
  if (!scanner.sees(/\[/y)) {
    const operand = postfixed(scanner, primary(scanner) ?? text(scanner.take(NUMBER) ?? scanner.fail()));
    const step = scanner.take(/\+\+|--/y);
    return step ? { type: 'unary', operator: step, operand } : operand;
  }
  const isAttribute = !scanner.sees(TYPE);
  const name = typeName(scanner);
  const isCast = isAttribute || scanner.sees(/[^\S\n]*(?:[$([{'"\d\u2018-\u201e]|@[({'"])/y);
  if (!isCast) return postfixed(scanner, { type: 'type', name });
  return { type: 'unary', operator: `[${name}]`, operand: scanner.nested(() => unary(scanner.lines())) };
}

/** A type, or an attribute, whose arguments are constants and are passed over. */
export function typeName(scanner: Scanner): string {
  const type = scanner.take(TYPE);
  if (type)
    return type
      .slice(1, -1)
      .trim()
      .toLowerCase()
      .replace(/^system\./, '');
  scanner.expect(/\[[\w.]+\s*\(/y);
  while (!scanner.lines().take(/\)\s*\]/y)) if (!scanner.take(/[\w.]+\s*=?|,/y)) expression(scanner, false);
  return 'attribute';
}

/** What is an expression even among a command's arguments. */
export function primary(scanner: Scanner): Node | undefined {
  if (scanner.take(/[$@]?\(/y)) return subexpression(scanner);
  if (scanner.take(/@\{/y)) return scanner.nested(() => table(scanner));
  if (scanner.sees(/\{/y)) return scanner.grammar.block(scanner);
  return quoted(scanner) ?? variable(scanner);
}

export function postfixed(scanner: Scanner, start: Node): Node {
  let target = start;
  for (;;) {
    if (scanner.take(/\??\[/y)) {
      target = {
        type: 'binary',
        operator: '[]',
        left: target,
        right: scanner.nested(() => expression(scanner.lines())),
      };
      scanner.expect(/\]/y);
    } else if (scanner.take(/(?:\??\.|::)(?:\s*\n\s*)?(?=[\p{L}_$('"])/uy)) {
      const name = primary(scanner) ?? text(scanner.take(/[\p{L}\d_]+/uy) ?? scanner.fail());
      target = { type: 'member', target, name, args: callArguments(scanner) };
    } else return target;
  }
}

export function callArguments(scanner: Scanner): Node[] | undefined {
  if (scanner.sees(/\{/y)) return [scanner.grammar.block(scanner)];
  if (!scanner.take(/\(/y)) return undefined;
  const args: Node[] = [];
  while (!scanner.lines().take(/\)/y)) {
    if (args.length > 0) scanner.expect(/,/y);
    args.push(scanner.nested(() => expression(scanner.lines(), false)));
  }
  return args;
}

function table(scanner: Scanner): Node {
  const entries: [Node, Node][] = [];
  for (;;) {
    while (scanner.lines().take(/;/y));
    if (scanner.take(/\}/y)) return { type: 'table', entries };
    const word = scanner.take(/[\p{L}\d_][\p{L}\d_.-]*/uy);
    const key = word ? text(word) : unary(scanner);
    scanner.expect(/=/y);
    entries.push([key, scanner.grammar.statement(scanner.lines())]);
  }
}
