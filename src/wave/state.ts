import type { Aftermath, Failure, LaneEnd, Progress } from '../lane/progress.ts';
import type { Plan } from '../plan/plan.ts';

/** A line of the journal. `request` names the inbox request that an event answers. */
export type WaveEvent =
  | { type: 'conductor-started'; pid: number }
  | { type: 'lane-started'; lane: string; progress: Progress }
  | { type: 'lane-advanced'; lane: string; progress: Progress; aftermath?: Aftermath }
  | { type: 'lane-held'; lane: string; reason?: string }
  | { type: 'lane-ended'; lane: string; end: LaneEnd; progress?: Progress; aftermath?: Aftermath }
  | { type: 'lane-skipped'; lane: string; failure: Failure }
  | { type: 'stopped'; request: string; lanes: string[] }
  | { type: 'resumed'; request: string; lanes: string[]; note?: string }
  | { type: 'wave-ended' };

export type JournalEntry = WaveEvent & { at: string };

export type Phase =
  | { name: 'waiting'; resumedFrom?: Failure; note?: string }
  | { name: 'active'; held?: string }
  | { name: 'done' }
  | { name: 'failed' | 'skipped'; failure: Failure };

export interface LaneState extends Aftermath {
  phase: Phase;
  /** Absent until the lane first starts. */
  progress?: Progress;
  stopRequested: boolean;
  startedAt?: string;
  endedAt?: string;
}

export interface WaveState {
  lanes: Map<string, LaneState>;
  answered: Set<string>;
  conductor?: number;
  endedAt?: string;
}

export function initialState(plan: Plan): WaveState {
  const waiting = (): LaneState => ({ phase: { name: 'waiting' }, stopRequested: false, leftovers: [], strangers: [] });
  return { lanes: new Map(plan.lanes.map(({ id }) => [id, waiting()])), answered: new Set() };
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
  if ('lane' in entry) applyToLane(laneState(state, entry.lane), entry);
  else if (entry.type === 'conductor-started') state.conductor = entry.pid;
  else if (entry.type === 'wave-ended') state.endedAt = entry.at;
  else if (entry.type === 'stopped') for (const id of entry.lanes) laneState(state, id).stopRequested = true;
  else if (entry.type === 'resumed') {
    for (const id of entry.lanes) reopen(laneState(state, id), entry.note);
    if (entry.lanes.length > 0) state.endedAt = undefined;
  }
}

function applyToLane(lane: LaneState, entry: Extract<JournalEntry, { lane: string }>): void {
  if ('progress' in entry) lane.progress = entry.progress ?? lane.progress;
  if ('aftermath' in entry && entry.aftermath) {
    lane.leftovers.push(...entry.aftermath.leftovers);
    lane.strangers.push(...entry.aftermath.strangers);
  }
  switch (entry.type) {
    case 'lane-started':
      lane.phase = { name: 'active' };
      lane.startedAt ??= entry.at;
      break;
    case 'lane-advanced':
      lane.phase = { name: 'active' };
      break;
    case 'lane-held':
      lane.phase = { name: 'active', held: entry.reason };
      break;
    case 'lane-ended':
      lane.phase = entry.end.state === 'done' ? { name: 'done' } : { name: 'failed', failure: entry.end.failure };
      lane.endedAt = entry.at;
      break;
    case 'lane-skipped':
      lane.phase = { name: 'skipped', failure: entry.failure };
  }
}

function reopen(lane: LaneState, note: string | undefined): void {
  const resumedFrom = lane.phase.name === 'failed' ? lane.phase.failure : undefined;
  lane.phase = { name: 'waiting', resumedFrom, note: resumedFrom && note };
  lane.stopRequested = false;
  lane.endedAt = undefined;
}
