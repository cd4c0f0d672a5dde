import type { Scanner } from './scanner.ts';
import { type Node, text, UNKNOWN } from './syntax.ts';

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '', a: '', b: '', e: '', f: '', v: '' };
const NAME = /\$(?:[$?^]|(?:[\p{L}\d_]+:(?!:)(?=[\p{L}\d_]))?[\p{L}\d_?]+|\{(?:`.|[^{}`])+\})/uy;

/** Typographic quotes count as quotes. */
export const QUOTE = /['"\u2018-\u201e]/y;

export function variable(scanner: Scanner): Node | undefined {
  // A workflow's template that nothing has filled in.
  if (scanner.take(/\$\{\{[^\n]*?\}\}/y)) {
    scanner.doubts.push('a template in it is not filled in');
    return UNKNOWN;
  }
  const name = scanner.take(NAME)?.slice(1);
  return name === undefined ? undefined : { type: 'variable', name: name.replace(/^\{|\}$|`/g, '') };
}

export function subexpression(scanner: Scanner): Node {
  const items = scanner.grammar.statements(scanner, /\)/y);
  scanner.expect(/\)/y);
  return { type: 'group', items };
}

export function quoted(scanner: Scanner): Node | undefined {
  if (scanner.take(/@['\u2018-\u201b][^\S\n]*(?=\n)/y))
    return text((scanner.take(/[\s\S]*?\n['\u2018-\u201b]@/y) ?? unclosed(scanner)).slice(1, -3));
  if (scanner.take(/@["\u201c-\u201e][^\S\n]*(?=\n)/y)) return expandable(scanner, /\n["\u201c-\u201e]@/y, true);
  if (scanner.take(/["\u201c-\u201e]/y)) return expandable(scanner, /["\u201c-\u201e](?!["\u201c-\u201e])/y, false);
  let value: string | undefined;
  while (scanner.take(/['\u2018-\u201b]/y)) {
    const piece = scanner.take(/[^'\u2018-\u201b]*['\u2018-\u201b]/y) ?? unclosed(scanner);
    value = (value === undefined ? '' : `${value}'`) + piece.slice(0, -1);
  }
  return value === undefined ? undefined : text(value);
}

/** An argument without quotes around it, which may still have some inside. */
export function bareWord(scanner: Scanner): Node {
  const parts: Node[] = [];
  while (scanner.sees(/[^\s;|&(){},]/y) && !scanner.sees(/`\n/y)) {
    const plain = scanner.take(/[^\s;|&(){},$`'"\u2018-\u201e]+/y);
    parts.push(plain ? text(plain) : (quoted(scanner) ?? expansion(scanner)));
  }
  return parts.length > 0 ? joined(parts) : scanner.fail();
}

function expandable(scanner: Scanner, closer: RegExp, isHere: boolean): Node {
  const parts: Node[] = [];
  if (isHere && !scanner.sees(closer)) scanner.at++;
  while (!scanner.take(closer)) {
    if (scanner.isAtEnd) unclosed(scanner);
    if (!isHere && scanner.take(/["\u201c-\u201e]{2}/y)) parts.push(text('"'));
    else parts.push(scanner.sees(/[$`]/y) ? expansion(scanner) : text(scanner.take(/.[^$`\n"\u201c-\u201e]*/sy) ?? ''));
  }
  return joined(parts);
}

function expansion(scanner: Scanner): Node {
  if (scanner.take(/\$\(/y)) return subexpression(scanner);
  const code = scanner.take(/`u\{[\da-f]{1,5}\}/iy);
  if (code) return text(String.fromCodePoint(Number.parseInt(code.slice(3), 16)));
  const escaped = scanner.take(/`./sy)?.charAt(1);
  if (escaped) return text(ESCAPES[escaped] ?? escaped);
  return variable(scanner) ?? text(scanner.take(/./sy) ?? '');
}

function joined(parts: Node[]): Node {
  const literals = parts.flatMap((part) => (part.type === 'text' ? [part.value] : []));
  return literals.length === parts.length ? text(literals.join('')) : { type: 'template', parts };
}

function unclosed(scanner: Scanner): never {
  scanner.at = scanner.text.length;
  return scanner.fail();
}
