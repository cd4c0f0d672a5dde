import type { Member } from './types.ts';

/** The roots and everything in the table that descends from them, parents first. */
export function withDescendants<T extends Member>(table: T[], isRoot: (member: T) => boolean): T[] {
  const children = new Map<number, T[]>();
  for (const member of table) {
    const siblings = children.get(member.parent);
    if (siblings) siblings.push(member);
    else children.set(member.parent, [member]);
  }
  const spread = (from: T[]) => {
    const found = new Set(from);
    for (const member of found) for (const child of children.get(member.pid) ?? []) found.add(child);
    return [...found];
  };
  const all = spread(table.filter(isRoot));
  const pids = new Set(all.map(({ pid }) => pid));
  return spread(all.filter(({ parent }) => !pids.has(parent)));
}
