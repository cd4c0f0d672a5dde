import type { AnyNode } from 'acorn';
import type { SourceFile } from './sources.ts';
import { importedBy, nameOf, nodesOf } from './syntax.ts';

const LONGEST_STRING = 60;
const HELPER_DEPTH = 3;
const MOST_NODES = 20_000;

/** What a piece of code says about the values that it tells apart. */
export interface Clues {
  numbers: number[];
  strings: string[];
  patterns: RegExp[];
  /** The properties that it reads, each with the literals that it compares them with. */
  properties: Map<string, unknown[]>;
}

export type Declarations = Map<string, AnyNode>;

export function declarationsIn(sources: SourceFile[]): Declarations {
  const declarations: Declarations = new Map();
  for (const node of sources.flatMap(({ nodes }) => nodes)) {
    const name = 'id' in node ? nameOf(node.id) : undefined;
    if (name && !declarations.has(name)) declarations.set(name, node);
  }
  return declarations;
}

/** The nodes of a function, followed by those of the helpers and tables that it names. */
export function withHelpers(own: AnyNode[], declarations: Declarations): AnyNode[] {
  const seen = new Set(own.flatMap((node) => ('params' in node ? node.params.map(nameOf) : [])));
  let all = own;
  let latest = own;
  for (let depth = 0; depth < HELPER_DEPTH && all.length < MOST_NODES; depth++) {
    const names = new Set(latest.flatMap((node) => nameOf(node) ?? []).filter((name) => !seen.has(name)));
    for (const name of names) seen.add(name);
    latest = [...names].flatMap((name) => nodesOf(declarations.get(name)));
    all = all.concat(latest);
  }
  return all;
}

export function cluesIn(nodes: AnyNode[]): Clues {
  const [numbers, strings, patterns] = [new Set<number>(), new Set<string>(), new Map<string, RegExp>()];
  const properties = new Map<string, unknown[]>();
  const called = new Set<AnyNode>();
  const addProperty = (name: string | undefined, ...values: unknown[]) => {
    if (name && !/^(_|length$|prototype$|constructor$|exports$)/.test(name))
      properties.set(name, [...(properties.get(name) ?? []), ...values]);
  };
  for (const node of nodes) {
    if (node.type === 'CallExpression') called.add(node.callee);
    if (node.type === 'Literal' && typeof node.value === 'number') numbers.add(node.value);
    if (node.type === 'Literal' && typeof node.value === 'string') strings.add(node.value);
    if (node.type === 'Literal' && node.value instanceof RegExp) patterns.set(node.value.source, node.value);
    if (node.type === 'ObjectExpression') for (const key of keysOf(node)) strings.add(key);
    if (node.type === 'ObjectPattern') for (const key of keysOf(node)) addProperty(key);
    if (node.type === 'MemberExpression' && !called.has(node) && !isOwnOrBuiltIn(node.object))
      addProperty(nameOf(node));
    for (const [subject, other] of comparisonsIn(node))
      if (subject.type === 'MemberExpression' && other?.type === 'Literal' && !called.has(subject))
        addProperty(nameOf(subject), other.value);
  }
  for (const specifier of nodes.flatMap(importedBy)) strings.delete(specifier);
  const short = [...strings].filter((each) => each.length <= LONGEST_STRING);
  return { numbers: [...numbers], strings: short, patterns: [...patterns.values()], properties };
}

function comparisonsIn(node: AnyNode): [AnyNode, AnyNode | null | undefined][] {
  if (node.type === 'SwitchStatement') return node.cases.map(({ test }) => [node.discriminant, test]);
  return node.type === 'BinaryExpression' && /[=<>]/.test(node.operator) ? [[node.left, node.right]] : [];
}

function keysOf(node: Extract<AnyNode, { properties: unknown }>): string[] {
  return node.properties.flatMap((each) =>
    each.type === 'Property' && !each.computed ? (nameOf(each.key) ?? []) : [],
  );
}

function isOwnOrBuiltIn(holder: AnyNode): boolean {
  const name = nameOf(holder) ?? '';
  return holder.type === 'ThisExpression' || name === 'prototype' || /^[A-Z]/.test(name);
}
