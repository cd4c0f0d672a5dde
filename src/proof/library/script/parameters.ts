import type { AnyNode } from 'acorn';
import { isFunction, nameOf } from './syntax.ts';

export const KINDS = ['number', 'string', 'array', 'object', 'function', 'other'] as const;
export type Kind = (typeof KINDS)[number];

export interface Parameter {
  /** How the function uses it. Empty if that does not show. */
  kinds: Kind[];
  /** The function looks at what it was given, so it means to handle anything, or nothing. */
  isTested: boolean;
}

const MOST = 5;
const USUAL_NAMES: [RegExp, Kind][] = [
  [/^(fn|func|cb|callback|handler|listener|predicate|iteratee|mapper|comparator)$/, 'function'],
  [/^(str|string|text)$/, 'string'],
  [/^(arr|array|list|items|collection)$/, 'array'],
  [/^(obj|object|opts|options)$/, 'object'],
  [/^(num|number|count|size|index|precision)$/, 'number'],
];
const ARITHMETIC = /^([-*/%&|^]|\*\*|<<|>>>?)=?$/;

/** The parameters of the outermost function among the nodes, or of a class's constructor. */
export function parametersOf(nodes: AnyNode[], isClassSyntax: boolean): Parameter[] {
  const maker = nodes.find((node) => node.type === 'MethodDefinition' && node.kind === 'constructor');
  const found = isClassSyntax ? maker?.type === 'MethodDefinition' && maker.value : nodes.find(isFunction);
  const unknown = (count: number) => Array.from({ length: count }, () => ({ kinds: [], isTested: true }));
  if (!found) return unknown(isClassSyntax && !nodes.some((node) => 'superClass' in node && node.superClass) ? 0 : 2);
  const body = nodes.filter(({ start, end }) => start >= found.start && end <= found.end);
  const parameters = found.params.flatMap((each) => (each.type === 'RestElement' ? unknown(3) : describe(each, body)));
  const readsArguments = body.some((node) => nameOf(node) === 'arguments');
  return [...parameters, ...unknown(readsArguments ? 2 : 0)].slice(0, MOST);
}

/** The kind of an argument, from its text. */
export function kindOf(text: string): Kind {
  if (/^-?(\d|\.\d|Infinity)/.test(text)) return 'number';
  if (/^["'`]/.test(text)) return 'string';
  if (text.startsWith('[')) return 'array';
  if (text.startsWith('{')) return 'object';
  return /=>|^function|^listener$/.test(text) ? 'function' : 'other';
}

function describe(parameter: AnyNode, body: AnyNode[]): Parameter {
  if (parameter.type === 'AssignmentPattern') return { ...describe(parameter.left, body), isTested: true };
  if (parameter.type === 'ObjectPattern') return { kinds: ['object'], isTested: false };
  if (parameter.type !== 'Identifier') return { kinds: ['array'], isTested: false };
  const isIt = (node: AnyNode | null) => node?.type === 'Identifier' && node.name === parameter.name;
  const used = [...new Set(body.flatMap((node) => usesIn(node, isIt)))];
  return {
    kinds: used.length ? used : USUAL_NAMES.flatMap(([pattern, kind]) => (pattern.test(parameter.name) ? kind : [])),
    isTested: body.some((node) => tests(node, isIt)),
  };
}

function usesIn(node: AnyNode, isIt: (node: AnyNode | null) => boolean): Kind[] {
  if (node.type === 'BinaryExpression' || node.type === 'AssignmentExpression') {
    const isNumeric = ARITHMETIC.test(node.operator) || /^[<>]=?$/.test(node.operator);
    return isNumeric && (isIt(node.left) || isIt(node.right)) ? ['number'] : [];
  }
  if (node.type === 'ForOfStatement') return isIt(node.right) ? ['array'] : [];
  if (node.type === 'ArrayExpression')
    return node.elements.some((each) => each?.type === 'SpreadElement' && isIt(each.argument)) ? ['array'] : [];
  if (node.type === 'CallExpression') {
    if (isIt(node.callee)) return ['function'];
    if (/^(String|Number|parse(Int|Float))$/.test(nameOf(node.callee) ?? '') && node.arguments.some(isIt))
      return ['string', 'number'];
    const isMath = node.callee.type === 'MemberExpression' && nameOf(node.callee.object) === 'Math';
    return isMath && node.arguments.some(isIt) ? ['number'] : [];
  }
  if (node.type !== 'MemberExpression' || !isIt(node.object)) return [];
  const name = nameOf(node);
  if (name === undefined) return ['array', 'string', 'object'];
  const prototypes = { string: '', array: [], number: 0, function: () => {}, other: new Date(0) };
  const kinds = Object.entries(prototypes).flatMap(([kind, value]) => (name in Object(value) ? (kind as Kind) : []));
  if (name === 'length') return ['array', 'string'];
  return kinds.length && name !== 'name' ? kinds : ['object'];
}

function tests(node: AnyNode, isIt: (node: AnyNode | null) => boolean): boolean {
  if (node.type === 'UnaryExpression') return /typeof|!/.test(node.operator) && isIt(node.argument);
  if (node.type === 'LogicalExpression') return isIt(node.left);
  if (node.type === 'MemberExpression') return node.optional && isIt(node.object);
  if (node.type === 'CallExpression') return /^is[A-Z]/.test(nameOf(node.callee) ?? '') && node.arguments.some(isIt);
  if (node.type !== 'BinaryExpression') return 'test' in node && isIt(node.test ?? null);
  const isNothing = nameOf(node.right) === 'undefined' || (node.right.type === 'Literal' && node.right.value === null);
  return isIt(node.left) && (node.operator === 'instanceof' || isNothing);
}
