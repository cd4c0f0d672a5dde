import type { Aftermath, Failure, Progress } from '../lane/progress.ts';
import type { Plan } from '../plan/plan.ts';
import type { JournalEntry } from './events.ts';
import { type Meter, newMeter, setRunning, spentIn } from './meter.ts';

export type Phase =
  | { name: 'waiting'; resumedFrom?: Failure; note?: string }
  | { name: 'active'; held?: string }
  | { name: 'standby'; failure: Failure; resumeAt: string; account?: string }
  | { name: 'done' }
  | { name: 'failed' | 'skipped'; failure: Failure };

export interface LaneState extends Aftermath {
  phase: Phase;
  /** Absent until the lane first starts. */
  progress?: Progress;
  /** Set when the lane must stop, to the failure that it will end on. */
  stop?: Failure;
  meter: Meter;
  startedAt?: string;
  endedAt?: string;
}

/** Something that the `notify` command is to hear of. */
export interface Notice {
  event: 'ended' | 'standby' | 'needs-person';
  lane?: string;
  reason?: string;
}

export interface WaveState {
  lanes: Map<string, LaneState>;
  answered: Set<string>;
  /** The agents that cannot sign in or pay, with the failure for the lanes that would call them. */
  barred: Map<string, Failure>;
  held: Set<string>;
  meter: Meter;
  notices: Notice[];
  /** The `resumeAt` of the last standby that was announced. */
  announced?: string;
  conductor?: number;
  missing: string[];
  warnings: Set<string>;
  endedAt?: string;
}

const STOPPED: Failure = { cause: 'stopped', reason: 'it was stopped' };

export function initialState(plan: Plan): WaveState {
  const waiting = (): LaneState => ({
    phase: { name: 'waiting' },
    meter: newMeter(),
    leftovers: [],
    strangers: [],
    notes: [],
  });
  const lanes = new Map(plan.lanes.map(({ id }) => [id, waiting()]));
  return {
    lanes,
    answered: new Set(),
    barred: new Map(),
    held: new Set(),
    meter: newMeter(),
    notices: [],
    missing: [],
    warnings: new Set(),
  };
}

export function laneState({ lanes }: WaveState, id: string): LaneState {
  const lane = lanes.get(id);
  if (!lane) throw new Error(`the journal names a lane "${id}" that is not in the plan`);
  return lane;
}

export function hasEnded({ phase }: LaneState): boolean {
  return phase.name === 'done' || phase.name === 'failed' || phase.name === 'skipped';
}

/** Brings the state up to date in place, since a wave may have 10,000 lanes. */
export function apply(state: WaveState, entry: JournalEntry): void {
  if ('request' in entry) state.answered.add(entry.request);
  if ('lane' in entry) applyToLane(state, entry);
  else if (entry.type === 'conductor-started') Object.assign(state, { conductor: entry.pid, missing: entry.missing });
  else if (entry.type === 'stopped') for (const id of entry.lanes) laneState(state, id).stop ??= STOPPED;
  else if (entry.type === 'resumed') reopen(state, entry.lanes, entry.note);
  else if (entry.type === 'warning') state.warnings.add(entry.text);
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
  return end.state === 'done' ? { name: 'done' } : { name: 'failed', failure: end.failure };
}

/** A person who resumes work that ran out of budget grants that budget anew. */
function reopen(state: WaveState, ids: string[], note: string | undefined): void {
  const lanes = ids.map((id) => laneState(state, id));
  const ranOut = lanes.filter(({ phase }) => phase.name === 'failed' && phase.failure.cause === 'budget');
  for (const lane of ranOut) lane.meter = newMeter(spentIn([lane]));
  if (ranOut.length > 0) state.meter = newMeter(spentIn([...state.lanes.values()]));
  for (const lane of lanes) {
    const { phase } = lane;
    const resumedFrom = phase.name === 'failed' ? phase.failure : undefined;
    lane.phase = { name: 'waiting', resumedFrom, note: phase.name === 'skipped' ? undefined : note };
    lane.stop = lane.endedAt = undefined;
  }
  if (lanes.length === 0) return;
  state.endedAt = undefined;
  state.barred.clear();
}
