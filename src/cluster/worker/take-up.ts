import { existsSync, rmSync } from 'node:fs';
import { Account } from '../../agents/account.ts';
import { git } from '../../git/command.ts';
import { readBlob } from '../../git/objects.ts';
import { branchTip, isAncestor, laneBranch, moveBranch, waveBranch } from '../../git/refs.ts';
import { bareEnding, readJob, writeJob } from '../../job/record.ts';
import { laneJobs, lanePaths } from '../../lane/paths.ts';
import { firstProgress, type Progress } from '../../lane/progress.ts';
import type { Dialogue } from '../../lane/recovery/dialogue.ts';
import { agentOf, currentPart } from '../../lane/roles.ts';
import type { Lane } from '../../plan/plan.ts';
import { writeAtomic } from '../../store/files.ts';
import { makeFolder } from '../../store/home.ts';
import { startingPoint } from '../../wave/conduct/starting-point.ts';
import { wavePaths } from '../../wave/wave.ts';
import { parcelRef } from '../depot.ts';
import type { Ticket } from '../protocol.ts';
import type { Parcel } from './parcel.ts';
import type { Site } from './site.ts';

const BEFORE_COMMIT = ['prepare', 'setup', 'work'];

/** Where this worker picks a lane up: in its own worktree and conversation if it has them, else from the pushed work. */
export async function takeUp(site: Site, ticket: Ticket, parcel: Parcel, worker: string): Promise<Progress> {
  const { wave, depot } = site;
  const lane = site.lane(ticket.lane);
  await fetchMessages(site, lane);
  if (ticket.isFirst) return { ...firstProgress(lane), worker };

  const branch = laneBranch(wave.name, lane.id);
  const ownTip = await branchTip(depot.place, branch);
  const pushed = await parcel.claim();
  const told = ticket.progress ?? firstProgress(lane);
  const known = pushed && ticket.isRetry && pushed.step >= told.step ? pushed : told;
  const tip = await branchTip(depot.place, branch);
  // A person may have pushed to the lane's branch, as to resolve a conflict.
  const isAmended = pushed?.commit !== undefined && tip !== pushed.commit;
  const last = isAmended ? { ...known, commit: tip } : known;
  const step = Math.max(last.step, closeOpenJobs(site, lane)) + 1;
  const hasLanded =
    last.commit &&
    last.commit !== last.base &&
    (await isAncestor(depot.place, last.commit, `refs/heads/${waveBranch(wave.name)}`));
  if (hasLanded) return { ...last, step, worker, stage: 'finish', merging: undefined, worktree: undefined };

  // Reopened as if nothing had moved, to learn whether the work is to go on or only to be checked again.
  const reopened = ticket.phase
    ? startingPoint(lane, { phase: ticket.phase, progress: { ...last, worktree: undefined } })
    : last;
  const part = ticket.phase?.name === 'waiting' && currentPart(lane, last);
  if (part) await new Account(wavePaths(wave.dir).home, agentOf(part).name).cutShort();
  const isIntact =
    last.worker === worker && !ticket.isRetry && !isAmended && (!last.worktree || existsSync(last.worktree.path));
  if (isIntact) {
    // Or have committed in its worktree here, which the claim's fetch has just undone.
    if (ownTip && ownTip !== tip) await moveBranch(depot.place, branch, tip, ownTip);
    return { ...reopened, step, worktree: last.worktree };
  }

  if (!last.commit) await git(depot.place, ['update-ref', '-d', `refs/heads/${branch}`]);
  rmSync(lanePaths(wave.dir, lane.id).byproducts, { force: true });
  const anew = (dialogue: Dialogue) => (last.worker === worker ? dialogue : { ...dialogue, fresh: true });
  return {
    ...reopened,
    ...{ step, worker, stage: 'prepare', worktree: undefined, merging: undefined, conflicts: undefined },
    isWorkDone:
      lane.write &&
      last.commit !== undefined &&
      (reopened.isWorkDone || reopened.merging !== undefined || !BEFORE_COMMIT.includes(reopened.stage)),
    dialogue: anew(reopened.dialogue),
  };
}

async function fetchMessages({ wave, depot }: Site, { needs }: Lane): Promise<void> {
  if (needs.length > 0) await depot.fetch(...needs.map((need) => parcelRef(wave.name, need)));
  for (const need of needs) {
    const { dir, message } = lanePaths(wave.dir, need);
    makeFolder(dir);
    writeAtomic(message, (await readBlob(depot.place, parcelRef(wave.name, need), 'message.md')) ?? '');
  }
}

/** The last worker's jobs will never report. Gives the highest step that has been used. */
function closeOpenJobs({ wave }: Site, lane: Lane): number {
  const jobs = laneJobs(wave.dir, lane.id);
  for (const { dir } of jobs) {
    const job = readJob(dir);
    if (job?.state === 'running')
      writeJob(dir, { ...job, state: 'ended', endedAt: new Date().toISOString(), ...bareEnding('lost') });
  }
  return jobs.at(-1)?.step ?? 0;
}
