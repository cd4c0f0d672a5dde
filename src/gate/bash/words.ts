import { forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { MAX_TEXT_BYTES } from '../disk.ts';
import { TooLarge, type Trace } from '../trace.ts';
import { ANY, ONE, SOME, STAR, withWildcards } from '../unknown.ts';
import { expandParameter, lookUp } from './parameters.ts';
import type { Scope } from './scope.ts';

/** Marks that live only during one expansion: where a word splits, and the three signs of a brace list. */
const [SPLIT, OPEN, COMMA, CLOSE] = ['\ufde0', '\ufde1', '\ufde2', '\ufde3'];
const INNERMOST_LIST = /\ufde1([^\ufde1\ufde3]*)\ufde3/;
const MAX_ALTERNATIVES = 1000;

/** Expands words as bash would, as far as that can be known. Commands inside them are handed to `substitute`. */
export class Words {
  readonly #trace: Trace;
  readonly #substitute: (script: ParsedScript | undefined, scope: Scope, input?: string) => string;
  #pipes = 0;

  constructor(trace: Trace, substitute: (script: ParsedScript | undefined, scope: Scope, input?: string) => string) {
    this.#trace = trace;
    this.#substitute = substitute;
  }

  /** The arguments that a word becomes. */
  fields(word: Word, scope: Scope): string[] {
    const text = this.#expand(word, scope, true);
    if (!word.parts) return [text];
    const isList = /^"\$(@|\{@\}|\{\w+\[@\]\})"$/.test(word.text);
    if (text === '') return /['"]/.test(word.text) && !isList ? [''] : [];
    const alternatives = expandBraces(text).map((each) =>
      each !== text && word.text.startsWith('{') ? this.#home(each, scope) : each,
    );
    return alternatives.flatMap((each) => each.split(SPLIT)).filter(Boolean);
  }

  /** A word where the shell does not split it, as in an assignment. */
  text(word: Word, scope: Scope): string {
    return this.#expand(word, scope, false).replaceAll(SPLIT, ' ');
  }

  quoted(parts: readonly WordPart[], scope: Scope): string {
    return parts.map((part) => this.#part(part, scope, false)).join('');
  }

  /** For tests and arithmetic, where only the commands inside matter. */
  visit(node: SyntaxNode, scope: Scope): void {
    if (node.type === 'Script') this.#substitute(node, scope);
    else forEachChild(node, (child) => this.visit(child, scope));
  }

  #expand(word: Word, scope: Scope, splits: boolean): string {
    const text = word.parts ? word.parts.map((part) => this.#part(part, scope, splits)).join('') : word.value;
    if (text.length > 2 * MAX_TEXT_BYTES) throw new TooLarge('one of its words grows past 2 MiB');
    const [, name] = /^(\w+=)?~[\w+-]*(\/|$)/.exec(word.text) ?? [undefined, null];
    return name === null ? text : (name ?? '') + this.#home(text.slice(name?.length ?? 0), scope);
  }

  #home(text: string, scope: Scope): string {
    return text.replace(/^~([\w+-]*)(?=\/|$)/, (_, user: string) => {
      const { env } = this.#trace.setting;
      const variable = { '': 'HOME', [env.USER ?? '']: 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user];
      if (typeof variable === 'string') return lookUp(variable, scope, env)?.[0] ?? ANY;
      return user === 'root' ? '/root' : `/home/${user}`;
    });
  }

  #part(part: WordPart, scope: Scope, splits: boolean): string {
    const { env } = this.#trace.setting;
    const result = (values: string[]) =>
      values.map((each) => (splits ? withWildcards(each).replace(/\s+/g, SPLIT) : each)).join(SPLIT);
    switch (part.type) {
      case 'DoubleQuoted':
      case 'LocaleString':
        return this.quoted(part.parts, scope);
      case 'Glob':
        if (part.parts) this.quoted(part.parts, scope);
        // In brackets, colons alone are an IPv6 address.
        return part.kind === 'star' ? STAR : /^\[[\da-f]*:[\da-f:]*\]$/i.test(part.text) ? part.text : ONE;
      case 'ExtendedGlob':
        this.quoted(part.parts ?? [], scope);
        return part.operator === '!' ? STAR : OPEN + withWildcards(part.pattern).replaceAll('|', COMMA) + CLOSE;
      case 'BraceExpansion':
        return splits
          ? this.#braces(part.text, part.parts, scope)
          : part.parts
            ? this.quoted(part.parts, scope)
            : part.text;
      case 'SimpleExpansion': {
        const name = part.text.slice(1);
        const values = lookUp(name, scope, env) ?? [ANY];
        return result(name === '@' || name === '*' ? values : values.slice(0, 1));
      }
      case 'ParameterExpansion':
        return result(this.#trace.nested(() => expandParameter(part, scope, env, (word) => this.text(word, scope))));
      case 'CommandExpansion':
        return result([this.#substitute(part.script, scope).replace(/\n+$/, '')]);
      case 'ProcessSubstitution': {
        const path = `/dev/fd/${100 + this.#pipes++}`;
        this.#trace.disk.write(path, this.#substitute(part.script, scope, part.operator === '>' ? ANY : undefined));
        return path;
      }
      case 'ArithmeticExpansion':
        this.visit(part, scope);
        return SOME;
      default:
        return part.value;
    }
  }

  #braces(text: string, parts: readonly WordPart[] | undefined, scope: Scope): string {
    const mark = (literal: string) =>
      withWildcards(literal).replaceAll('{', OPEN).replaceAll(',', COMMA).replaceAll('}', CLOSE);
    if (/^\{-?\w+\.\.-?\w+(\.\.-?\d+)?\}$/.test(text)) return SOME;
    if (!parts) return mark(text.replaceAll('\\', ''));
    const inner = parts
      .map((part) => (part.type === 'Literal' ? mark(part.value) : this.#part(part, scope, true)))
      .join('');
    return OPEN + inner + CLOSE;
  }
}

function expandBraces(text: string): string[] {
  const done = new Set<string>();
  const pending = [text];
  for (let steps = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (++steps > MAX_ALTERNATIVES) throw new TooLarge(`a brace list in it has over ${MAX_ALTERNATIVES} results`);
    const word = next;
    const list = INNERMOST_LIST.exec(word);
    if (!list) done.add(word);
    else
      pending.push(
        ...(list[1] ?? '')
          .split(COMMA)
          .reverse()
          .map((item) => word.replace(INNERMOST_LIST, () => item)),
      );
  }
  return [...done];
}
