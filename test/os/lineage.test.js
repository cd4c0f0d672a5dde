import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withDescendants } from '../../src/os/lineage.ts';

const forest = fc
  .array(fc.record({ pick: fc.nat(), root: fc.boolean() }), { maxLength: 20 })
  .map((rows) => rows.map(({ pick, root }, index) => ({ pid: index + 1, parent: pick % (index + 1), root })))
  .chain((rows) => fc.shuffledSubarray(rows, { minLength: rows.length }));

test('a lineage is exactly the roots and their descendants, parents first', () => {
  const property = fc.property(forest, (table) => {
    const belongs = (row) => row !== undefined && (row.root || belongs(table.find(({ pid }) => pid === row.parent)));
    const found = withDescendants(table, ({ root }) => root);
    const pids = found.map(({ pid }) => pid);
    expect(pids.toSorted()).toEqual(
      table
        .filter(belongs)
        .map(({ pid }) => pid)
        .sort(),
    );
    for (const { pid, parent } of found) expect(pids.indexOf(parent)).toBeLessThan(pids.indexOf(pid));
  });
  fc.assert(property, { seed: 1 });
});
