import type { Stretch } from '../../basics/duration.ts';
import type { Failure } from '../../lane/turn.ts';
import type { Lane, Plan } from '../../plan/plan.ts';
import type { JournalEntry, Reopening, Revision } from './events.ts';
import { newMeter, setRunning, spentIn } from './meter.ts';
import { type PackedState, unpack } from './packed.ts';
import { hasEnded, laneState, type Phase, unstarted, type WaveState } from './state.ts';

const STOPPED: Failure = { cause: 'stopped', reason: 'it was stopped' };

/** Brings the state up to date in place, since a wave may have 10,000 lanes. */
export function apply(state: WaveState, entry: JournalEntry): void {
  if ('request' in entry && entry.request) state.answered.add(entry.request);
  state.serial = entry.serial ?? state.serial;
  if ('lane' in entry) applyToLane(state, entry);
  else if (entry.type === 'submitted') {
    state.workflow = entry.workflow;
    goOn(state, entry.at);
  } else if (entry.type === 'restored') restore(state, entry.state);
  else if (entry.type === 'conductor-started') Object.assign(state, { conductor: entry.pid, missing: entry.missing });
  else if (entry.type === 'stopped') for (const id of entry.lanes) laneState(state, id).stop ??= STOPPED;
  else if (entry.type === 'resumed') reopen(state, entry.lanes, entry);
  else if (entry.type === 'refused') state.refused.set(entry.request, entry);
  else if (entry.type === 'added') add(state, entry.added, entry.at);
  else if (entry.type === 'edited') {
    state.plan = revised(state.plan, entry);
    reopen(state, entry.released, { at: entry.at });
  } else if (entry.type === 'warning') state.warnings.add(entry.text);
  else if (entry.type === 'wave-standby') {
    state.announced = entry.resumeAt;
    state.notices.push({ event: 'standby' });
  } else if (entry.type === 'wave-ended') {
    state.endedAt = entry.at;
    state.notices.push({ event: 'ended' });
  }
  setRunning(state.meter, !state.endedAt && state.held.size === 0, entry.at);
}

function applyToLane(state: WaveState, entry: Extract<JournalEntry, { lane: string }>): void {
  const lane = laneState(state, entry.lane);
  if ('progress' in entry) lane.progress = entry.progress ?? lane.progress;
  if ('aftermath' in entry && entry.aftermath) {
    lane.leftovers.push(...entry.aftermath.leftovers);
    lane.strangers.push(...entry.aftermath.strangers);
    lane.notes = [...new Set([...lane.notes, ...entry.aftermath.notes])];
  }
  if (entry.type === 'lane-over-budget') lane.stop ??= entry.failure;
  else lane.phase = phaseAfter(entry);
  if (entry.type === 'lane-started') lane.startedAt ??= entry.at;
  if (entry.type === 'lane-ended' && hasEnded(lane)) lane.endedAt = entry.at;

  const needsPerson = (reason: string) => state.notices.push({ event: 'needs-person', lane: entry.lane, reason });
  if (entry.type === 'lane-ended' && entry.end.state === 'held') needsPerson(entry.end.failure.reason);
  if (entry.type === 'lane-held' && entry.reason) needsPerson(entry.reason);
  if (
    entry.type === 'lane-ended' &&
    entry.end.state === 'failed' &&
    entry.end.bars &&
    !state.barred.has(entry.end.bars)
  ) {
    const { cause, reason, remedy } = entry.end.failure;
    state.barred.set(entry.end.bars, {
      cause,
      reason: `it was not tried, since in the lane ${entry.lane} ${reason}`,
      remedy,
    });
    needsPerson(reason);
  }
  const isHeld = lane.phase.name === 'active' && lane.phase.held !== undefined;
  state.held[isHeld ? 'add' : 'delete'](entry.lane);
  setRunning(lane.meter, lane.phase.name === 'active' && !isHeld, entry.at);
}

function phaseAfter(entry: Exclude<Extract<JournalEntry, { lane: string }>, { type: 'lane-over-budget' }>): Phase {
  if (entry.type === 'lane-skipped') return { name: 'skipped', failure: entry.failure };
  if (entry.type !== 'lane-ended')
    return { name: 'active', held: entry.type === 'lane-held' ? entry.reason : undefined };
  const { end } = entry;
  if (end.state === 'standby')
    return { name: 'standby', failure: end.failure, resumeAt: end.resumeAt, account: end.account };
  return end.state === 'done' ? { name: 'done' } : { name: end.state, failure: end.failure };
}

/** A person who resumes work that ran out of budget grants that budget anew. */
function reopen(state: WaveState, ids: string[], { at, note, approvedBy, feedback }: Reopening & { at: string }): void {
  const lanes = ids.map((id) => laneState(state, id));
  const ranOut = lanes.filter(({ phase }) => phase.name === 'failed' && phase.failure.cause === 'budget');
  for (const lane of ranOut) lane.meter = newMeter(spentIn([lane]));
  if (ranOut.length > 0) state.meter = newMeter(spentIn([...state.lanes.values()]));
  for (const lane of lanes) {
    const { phase } = lane;
    const resumedFrom = phase.name === 'failed' || phase.name === 'held' ? phase.failure : undefined;
    lane.phase = { name: 'waiting', resumedFrom, ...(phase.name !== 'skipped' && { note, approvedBy, feedback }) };
    lane.stop = undefined;
    if (lane.startedAt) goOn(lane, at);
    else lane.endedAt = undefined;
  }
  if (lanes.length === 0) return;
  goOn(state, at);
  state.barred.clear();
}

export function revised(plan: Plan, { changed, order }: Revision): Plan {
  const changes = new Map(changed.map((change) => [change.id, change]));
  return { ...plan, order, lanes: plan.lanes.map((lane) => ({ ...lane, ...changes.get(lane.id) })) };
}

/** The workflow has only an outline of the plan, so the plan here takes over just its changes. */
function restore(state: WaveState, packed: PackedState): void {
  const { lanes, order } = packed.plan;
  const whole = { ...state.plan, lanes: [...state.plan.lanes, ...lanes.slice(state.plan.lanes.length)] };
  const changed = lanes.map(({ id, needs, place }) => ({ id, needs, place }));
  Object.assign(state, unpack(packed), { plan: revised(whole, { changed, order }), warnings: state.warnings });
}

function add(state: WaveState, lane: Lane, at: string): void {
  const { lanes, order } = state.plan;
  state.plan = { ...state.plan, lanes: [...lanes, lane], order: [...order, lanes.length] };
  state.lanes.set(lane.id, { ...unstarted(), stop: lane.follows ? laneState(state, lane.follows).stop : undefined });
  goOn(state, at);
}

function goOn(stretch: Stretch, at: string): void {
  if (stretch.endedAt) stretch.pausedMs = (stretch.pausedMs ?? 0) + Date.parse(at) - Date.parse(stretch.endedAt);
  stretch.endedAt = undefined;
}
