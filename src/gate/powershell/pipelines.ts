import { commaList, expression, NUMBER, postfixed, primary } from './expressions.ts';
import type { Scanner } from './scanner.ts';
import { bareWord, QUOTE } from './strings.ts';
import { group, type Node, perhaps, text } from './syntax.ts';

const EXPRESSION = /[$@([{'"!,+\u2018-\u201e]|[-\u2013-\u2015]/y;
const AFTER_NUMBER = /[\s;|&)},+*/%=<>-]|\.\.|$/y;
const END = /[\n;|&)}]|$/y;

export function chain(scanner: Scanner): Node {
  const items = [pipeline(scanner)];
  for (let operator = scanner.spaces().take(/&&|\|\|/y); operator; operator = scanner.spaces().take(/&&|\|\|/y)) {
    const next = pipeline(scanner.lines());
    items.push(operator === '||' ? perhaps(next) : next);
  }
  return items.length === 1 && items[0] ? items[0] : group(...items);
}

function pipeline(scanner: Scanner): Node {
  let first: Node;
  if (startsExpression(scanner)) {
    first = expression(scanner);
    const operator = scanner.spaces().take(/(?:[-+*/%]|\?\?)?=/y);
    if (operator) return { type: 'assign', operator, left: first, right: scanner.grammar.statement(scanner.lines()) };
    for (let next = redirect(scanner, first); next; next = redirect(scanner.spaces(), first)) first = next;
  } else first = command(scanner);
  const items = [first];
  while (scanner.takeAhead(/\|(?!\|)/y)) items.push(command(scanner.lines()));
  return items.length === 1 ? first : { type: 'pipeline', items };
}

/** A word such as 7z starts like a number. */
function startsExpression(scanner: Scanner): boolean {
  const { at } = scanner;
  const isNumber = scanner.take(NUMBER) !== undefined && scanner.sees(AFTER_NUMBER) !== undefined;
  scanner.at = at;
  return isNumber || scanner.sees(EXPRESSION) !== undefined;
}

function command(scanner: Scanner): Node {
  const operator = scanner.take(/&(?!&)|\.(?=[\s$({'"])/y);
  const name = operator ? argument(scanner.spaces()) : bareWord(scanner);
  const args: Node[] = [];
  let node: Node = { type: 'command', isDotted: operator === '.', name, args };
  while (scanner.spaces().sees(END) === undefined) {
    const redirected = redirect(scanner, node);
    if (redirected) node = redirected;
    else if (scanner.take(/--%(?=\s)/y)) args.push(...verbatim(scanner.take(/[^\n|]*/y) ?? ''));
    else if (!scanner.take(/,/y)) args.push(parameter(scanner) ?? commaList(scanner, argument));
  }
  return node;
}

/** After `--%` only cmd's kind of variable is expanded. */
function verbatim(line: string): Node[] {
  const part = (piece: string, index: number): Node =>
    index % 2 ? { type: 'variable', name: `env:${piece}` } : text(piece);
  const words = line.match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  return words.map((word) => ({
    type: 'template',
    parts: word
      .replaceAll('"', '')
      .split(/%(\w+)%/)
      .map(part),
  }));
}

function redirect(scanner: Scanner, source: Node): Node | undefined {
  if (scanner.take(/[1-6*]>&[12]/y)) return source;
  if (scanner.sees(/</y)) scanner.fail();
  const operator = scanner.take(/[1-6*]?>>?/y);
  if (!operator) return undefined;
  const target = argument(scanner.spaces());
  const node: Node = { type: 'redirect', source, target, append: operator.endsWith('>>') };
  return /^[2-6]/.test(operator) ? group({ ...node, source: group() }, source) : node;
}

function parameter(scanner: Scanner): Node | undefined {
  const found = scanner.take(/[-\u2013-\u2015][a-z?][\w?-]*(?::|(?=[\s;|&(){}]|$))/iy)?.slice(1);
  if (found === undefined) return undefined;
  if (!found.endsWith(':') || scanner.spaces().sees(END) !== undefined) return { type: 'parameter', name: found };
  return { type: 'parameter', name: found.slice(0, -1), value: commaList(scanner, argument) };
}

function argument(scanner: Scanner): Node {
  const splat = scanner.take(/@\w+(?=[\s;|&)}]|$)/y);
  if (splat) return { type: 'splat', name: splat.slice(1) };
  const isClosed = scanner.sees(QUOTE) ?? scanner.sees(/@|[({]/y);
  const start = primary(scanner);
  if (!start) return bareWord(scanner);
  const value = start.type === 'block' ? start : postfixed(scanner, start);
  // A variable runs on into the word that follows it, as in $HOME\bin.
  if (isClosed || !scanner.sees(/[^\s;|&(){},>`]|`\S/y)) return value;
  return { type: 'template', parts: [value, bareWord(scanner)] };
}
