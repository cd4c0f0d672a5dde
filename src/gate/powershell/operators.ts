import { ANY, DECODED, hasOpaquePart, isKnown, originOf, SOME } from '../unknown.ts';
import { bounded, certain, combine, FALSE, madeFrom, TRUE, textsOf, truthOf, type Value } from './values.ts';

const truth = (known: boolean | undefined): Value => [known === undefined ? ANY : known ? TRUE : FALSE];
const isNumber = (text: string) => /^(\d+|0x[\da-f]+)$/i.test(text);

export function applyUnary(operator: string, value: Value): Value {
  const texts = textsOf(value);
  if (operator === '-not' || operator === '!') return truth(truthOf(value) === undefined ? undefined : !truthOf(value));
  if (operator === '-join') return [texts.join('')];
  if (operator === '-') return texts.map((text) => (isNumber(text) ? `-${text}` : SOME));
  if (operator === '[void]') return [];
  // Text that is spelt in character codes is encoded text.
  if (
    /^\[char(\[\])?\]$/.test(operator) &&
    texts.some((text) => !isKnown(text) || (isNumber(text) && Number(text) > 47))
  )
    return madeFrom(value, [DECODED]);
  return operator.startsWith('[') || operator === ',' ? value : madeFrom(value);
}

export function applyBinary(operator: string, left: Value, right: Value, isArray = false): Value {
  const [one, other] = [certain(left), certain(right)];
  const isCertain = one !== undefined && other !== undefined;
  const [first = '', second = ''] = textsOf(right);
  switch (operator.replace(/^-[ci](?=eq|ne|replace|split)/, '-')) {
    case '+':
      if (isArray || left.length === 0 || [...left, ...right].some((item) => typeof item !== 'string'))
        return bounded([...left, ...right]);
      return combine(left, right, (a, b) => (isNumber(a) && isNumber(b) ? SOME : a + b));
    case '-eq':
    case '-ne':
      return truth(isCertain ? (one.toLowerCase() === other.toLowerCase()) === operator.endsWith('eq') : undefined);
    case '-and':
    case '-or': {
      const truths = [truthOf(left), truthOf(right)];
      const decisive = operator === '-or';
      return truth(truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive);
    }
    case '-f':
      return textsOf(left).map((format) => formatted(format, textsOf(right)));
    case '-join':
      return [bounded(textsOf(left).join(first))];
    case '-replace':
      // A pattern of the line's own could take any time to match, so only plain text is replaced.
      if (!/^(?:[\w /:,;=#@-]|\\\W)+$/.test(first)) return textsOf(left).map(altered);
      return textsOf(left).map((text) => bounded(text.replace(new RegExp(first, 'gi'), () => second)));
    case '-as':
      return left;
    case '??':
      return [...left, ...right];
    case '..':
      return [SOME];
    case '-bxor':
      return madeFrom(left, [DECODED]);
    case '[]':
      return indexed(left, other);
    default:
      return /^[-*/%]$/.test(operator) && !originOf(textsOf(left).join('')) ? [SOME] : madeFrom(left, right);
  }
}

export function formatted(format: string, values: string[]): string {
  return bounded(
    format.replace(/\{(\d+)([,:][^{}]*)?\}/g, (_, index, style) => (style ? SOME : (values[Number(index)] ?? ANY))),
  );
}

/** After some change to its letters, a file's name is still a name, in the folder that it was in. */
export function altered(text: string): string {
  return text.includes(SOME) && !hasOpaquePart(text) ? text : madeFrom([text]).join('');
}

function indexed(value: Value, index: string | undefined): Value {
  const [first] = value;
  if (typeof first === 'object' && first.type === 'table')
    return first.entries.get(index?.toLowerCase() ?? '') ?? madeFrom(value);
  if (value.length > 1) return value;
  return textsOf(value).map((text) => (index === '0' || index === '-1' || !isKnown(text) ? text : ANY));
}
