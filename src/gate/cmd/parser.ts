import { MAX_DEPTH, TooLarge } from '../trace.ts';

/** Texts are as they were written: cmd expands variables only as it comes to each line. */
export type Node =
  | { type: 'simple'; text: string }
  | { type: 'label'; name: string }
  /** `redirections` is the text after its closing bracket. */
  | { type: 'block'; body: Node[]; redirections: string }
  | { type: 'chain'; operator: string; left: Node; right: Node }
  | { type: 'if'; condition: string; body: Node; otherwise?: Node }
  | { type: 'for'; options: string; variable: string; set: string; body: Node };

const OPERAND = String.raw`(?:"[^"\n]*"|[^\s="])+`;
const IF = new RegExp(
  String.raw`if\s+((?:/i\s+)?(?:not\s+)?(?:/i\s+)?(?:(?:exist|defined|errorlevel|cmdextversion)\s+${OPERAND}|${OPERAND}(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+)${OPERAND}))`,
  'iy',
);
const FOR =
  /for\s+((?:(?:"[^"\n]*"|%\w{2,}%|%~\w+|[^\s"%])+\s+)*?)%%?(\S)\s+in\s*\(((?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|\^.|[^)^])*?)\)\s*do\b/iy;
/** From the loosest to the tightest. */
const OPERATORS = [/&(?!&)/y, /\|\|/y, /&&/y, /\|(?!\|)/y];

export function parseCmd(text: string): { lines: Node[]; doubts: string[] } {
  const parser = new Parser(text);
  return { lines: parser.lines(), doubts: parser.doubts };
}

class Parser {
  readonly doubts: string[] = [];
  readonly #text: string;
  #at = 0;
  #brackets = 0;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
  }

  lines(): Node[] {
    const lines: Node[] = [];
    for (this.#take(/\s*/y); this.#at < this.#text.length; this.#take(/\s*/y)) {
      if (this.#brackets > 0 && this.#text[this.#at] === ')') break;
      const label = this.#take(/:([^\s:+]*)[^\n]*/y);
      lines.push(label ? { type: 'label', name: label[1]?.toLowerCase() ?? '' } : this.#chain(0));
    }
    return lines;
  }

  #chain(level: number): Node {
    const pattern = OPERATORS[level];
    if (!pattern) return this.#command();
    let left = this.#chain(level + 1);
    for (let found = this.#take(pattern); found; found = this.#take(pattern))
      left = { type: 'chain', operator: found[0], left, right: this.#chain(level + 1) };
    return left;
  }

  #command(): Node {
    if (++this.#depth > MAX_DEPTH) throw new TooLarge(`it is nested over ${MAX_DEPTH} deep`);
    this.#take(/(?:[^\S\n]|[@,;=])*/y);
    const node = this.#compound() ?? { type: 'simple', text: this.#simple() };
    this.#depth--;
    return node;
  }

  #compound(): Node | undefined {
    if (this.#take(/rem(?=\s|$)[^\n]*/iy)) return { type: 'simple', text: '' };
    if (this.#take(/\(/y)) {
      this.#brackets++;
      const body = this.lines();
      this.#brackets--;
      if (!this.#take(/\)/y)) this.doubts.push('a bracket is not closed');
      return { type: 'block', body, redirections: this.#take(/[^\S\n]*(?=else\b)/iy) ? '' : this.#simple() };
    }
    const test = this.#take(IF);
    if (test) {
      const body = this.#chain(0);
      return { type: 'if', condition: test[1] ?? '', body, otherwise: this.#take(/else\b/iy) && this.#chain(0) };
    }
    const loop = this.#take(FOR);
    if (loop)
      return { type: 'for', options: loop[1] ?? '', variable: loop[2] ?? '', set: loop[3] ?? '', body: this.#chain(0) };
    if (this.#take(/(?:if|for)(?=[\s/])/iy)) this.doubts.push('an if or a for of an unknown form');
    return undefined;
  }

  #simple(): string {
    const piece =
      this.#brackets > 0
        ? /\^.?|"[^"\n]*"?|[<>]&\d|[^\n&|)^"<>]+|[<>]/sy
        : /\^.?|"[^"\n]*"?|[<>]&\d|[^\n&|^"<>]+|[<>]/sy;
    let text = '';
    for (let found = this.#take(piece); found; found = this.#take(piece)) text += found[0] === '^\n' ? '' : found[0];
    return text;
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text) ?? undefined;
    this.#at += found?.[0].length ?? 0;
    return found;
  }
}
