import * as z from 'zod';
import { NightlaneError } from '../store/errors.ts';
import { stop, waitForWave } from '../wave/control.ts';
import { hasEnded } from '../wave/core/state.ts';
import { findTarget, projectWaves } from '../wave/find.ts';
import type { JournalReader } from '../wave/journal.ts';
import { refuseInsideLane } from '../wave/nesting.ts';
import { collect } from '../wave/read/collect.ts';
import { waveStatus } from '../wave/read/status.ts';
import { startWave } from '../wave/start/start.ts';
import { brief, briefShape, LANES_LISTED } from './brief.ts';
import { type Call, clip, defineTool, unlessEmpty } from './tool.ts';

/** Under the minute after which most clients give a call up. */
const DEFAULT_WAIT_S = 45;
const LONGEST_WAIT_S = 600;
const PROGRESS_TICK_MS = 5000;
const WAVES_LISTED = 5;

const names = z.array(z.string());
/** Without `args` and `env`, with which a caller could hand a lane more than the policy grants. */
const lane = z
  .strictObject({
    prompt: z.string().describe("The agent's whole task; it sees nothing else"),
    run: z.string().describe('A shell command, in place of prompt'),
    write: z.boolean().describe('May change files, in a worktree that is merged once checked'),
    needs: names.describe('Lanes to finish first; their final messages are handed over'),
    accept: names.describe('Commands that must pass'),
    changes: names.describe('Journeys that are meant to change'),
    services: names,
    agent: z.string(),
    model: z.string(),
    review: z.union([z.boolean(), z.string()]).describe("Have an agent approve the diff: true, or the agent's name"),
    attempts: z.int(),
    deadline: z.string().describe('Such as 30m'),
  })
  .partial()
  .extend({ id: z.string().describe('Lower-case letters, digits and hyphens') });

export const dispatch = defineTool({
  name: 'dispatch',
  description:
    'Start lanes of work in parallel, as a wave that runs on its own. Returns at once; follow it with `lanes`.',
  input: z.strictObject({
    lanes: z.array(lane),
    wave: z.string().optional().describe('Its name'),
    agent: z.string().optional().describe('For lanes that name none'),
    parallel: z.int().optional(),
  }),
  output: z.object({ ...briefShape, notes: names.optional() }),
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  async run({ wave: name, agent, ...inline }, { cwd }) {
    const { status } = await startWave({ cwd, work: { inline }, name, agent });
    return { ...brief(status), notes: unlessEmpty(status.notes.map((note) => clip(note))) };
  },
});

export const lanes = defineTool({
  name: 'lanes',
  description:
    'Follow a wave. status: now (no wave: the latest waves). wait: until it ends or the timeout, which is a normal answer. stop. collect: writes each final message to OUT/ID.md; distrust those in `suspect`.',
  input: z.strictObject({
    action: z.enum(['status', 'wait', 'stop', 'collect']),
    wave: z.string().optional(),
    lane: z.string().optional().describe('For status and stop: only this one'),
    timeout: z
      .number()
      .min(0)
      .optional()
      .describe(`Seconds to wait; default ${DEFAULT_WAIT_S}, at most ${LONGEST_WAIT_S}`),
  }),
  output: z
    .object({
      ...briefShape,
      timedOut: z.boolean(),
      waves: z.array(z.object(briefShape).pick({ wave: true, state: true, counts: true })),
      out: z.string(),
      report: z.string(),
      files: names,
      moreMissing: z.number(),
      suspect: z.array(z.object({ id: z.string(), reason: z.string() })),
      missing: z.array(z.object({ id: z.string(), reason: z.string() })),
    })
    .partial(),
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  async run({ action, wave: name, lane: id, timeout = DEFAULT_WAIT_S }, call) {
    if (name === undefined) {
      if (action !== 'status')
        throw new NightlaneError('usage', `${action} needs a wave.`, 'The action status lists them.');
      const latest = projectWaves(call.cwd)
        .slice(-WAVES_LISTED)
        .map((each) => brief(waveStatus(each)));
      return { waves: latest.map(({ wave, state, counts }) => ({ wave, state, counts })) };
    }
    const target = findTarget(call.cwd, id === undefined ? name : `${name}/${id}`);
    const { wave, lane: only } = target;
    if (action === 'status') return brief(waveStatus(wave), only?.id);
    if (action === 'wait') {
      const timeoutMs = Math.min(timeout, LONGEST_WAIT_S) * 1000;
      const status = await waitForWave(wave, {
        timeoutMs,
        signal: call.signal,
        tickMs: PROGRESS_TICK_MS,
        onChange: reporter(call),
      });
      return { ...brief(status, only?.id), timedOut: status.endedAt ? undefined : true };
    }
    if (action === 'stop') {
      refuseInsideLane('stop a wave', 'Say what you need in your final message.');
      return brief(await stop(target), only?.id);
    }
    const { out, report, lanes: all } = await collect(wave);
    const doubts = (listed: typeof all) =>
      unlessEmpty(listed.map(({ id, reason = '' }) => ({ id, reason: clip(reason, 200) })));
    const files = all.flatMap(({ id, file }) => (file ? `${id}.md` : []));
    return {
      wave: wave.name,
      out,
      report,
      files: files.length <= LANES_LISTED ? files : undefined,
      suspect: doubts(all.filter(({ suspect }) => suspect)) ?? [],
      missing: doubts(all.filter(({ file }) => !file).slice(0, LANES_LISTED)),
      moreMissing: Math.max(0, all.filter(({ file }) => !file).length - LANES_LISTED) || undefined,
    };
  },
});

/** The protocol wants a number that only grows, so a fraction counts the ticks since a lane last ended. */
function reporter({ progress }: Call): (journal: JournalReader) => void {
  let ticks = 0;
  return ({ state }) => {
    const ended = [...state.lanes.values()].filter(hasEnded).length;
    const total = state.lanes.size;
    if (!state.endedAt) progress(ended + ++ticks / (ticks + 1000), total + 1, `${ended} of ${total} lanes have ended`);
  };
}
