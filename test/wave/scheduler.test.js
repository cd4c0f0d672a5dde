import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortGraph } from '../../src/basics/graph.ts';
import { apply } from '../../src/wave/core/apply.ts';
import { schedule } from '../../src/wave/core/scheduler.ts';
import { initialState } from '../../src/wave/core/state.ts';

const sketches = fc.array(fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), fails: fc.boolean() }), {
  minLength: 1,
  maxLength: 25,
});

/** Each lane needs only later ones, so the author's order is the worst one. */
function planOf(sketch, parallel) {
  const graph = sketch.map(({ needs }, i) =>
    i === sketch.length - 1 ? [] : needs.map((n) => i + 1 + (n % (sketch.length - 1 - i))),
  );
  const lanes = sketch.map(({ fails }, i) => ({
    id: `l${i}`,
    needs: graph[i].map((n) => `l${n}`),
    fails,
    task: { kind: 'command' },
  }));
  return { parallel, lanes, order: sortGraph(graph).order };
}

test('every lane runs once after its needs, or is skipped for a failed one, within the slots', () => {
  fc.assert(
    fc.property(sketches, fc.integer({ min: 1, max: 5 }), fc.infiniteStream(fc.nat()), (sketch, parallel, choices) => {
      const plan = planOf(sketch, parallel);
      const state = initialState(plan);
      const phase = (id) => state.lanes.get(id).phase.name;
      const record = (event) => apply(state, { ...event, at: 'now' });
      const running = [];

      while (!state.endedAt) {
        const actions = schedule(plan, state, { now: 0, isSpending: () => false });
        for (const { type, lane } of actions) {
          if (type === 'end') record({ type: 'wave-ended' });
          else if (type === 'skip') record({ type: 'lane-skipped', lane: lane.id });
          else {
            expect([phase(lane.id), ...lane.needs.map(phase)]).toEqual(['waiting', ...lane.needs.map(() => 'done')]);
            record({ type: 'lane-started', lane: lane.id });
            running.push(lane);
          }
        }
        expect(running.length).toBeLessThanOrEqual(parallel);
        expect(actions.length + running.length).toBeGreaterThan(0);
        const [ending] = running.splice(choices.next().value % (running.length || 1), 1);
        if (ending) record({ type: 'lane-ended', lane: ending.id, end: { state: ending.fails ? 'failed' : 'done' } });
      }

      for (const { id, needs, fails } of plan.lanes) {
        expect(phase(id)).toBe(needs.some((need) => phase(need) !== 'done') ? 'skipped' : fails ? 'failed' : 'done');
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a cycle is found in every graph that has one, and is a real path', () => {
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 2 }), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(graphs, (graph) => {
      const { order, cycles } = sortGraph(graph);
      const isSorted = graph.every((needs, node) => needs.every((need) => order.indexOf(need) < order.indexOf(node)));
      expect(cycles.length === 0).toBe(isSorted);
      for (const cycle of cycles)
        for (const [i, node] of cycle.slice(0, -1).entries()) expect(graph[node]).toContain(cycle[i + 1]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
