import { inWords } from '../../agents/json.ts';
import { clipped, firstLine } from '../../basics/wording.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import type { Progress } from '../progress.ts';
import { anew, type Review } from '../review/approval.ts';
import { hear } from '../review/hearing.ts';
import { type Failure, failed, type Turn, tryAgain } from '../turn.ts';

export const review: StageRunner = (context, progress) =>
  hear(context, progress, {
    role: 'reviewer',
    words: ['approve', 'reject'],
    faultOf: ({ verdict, reason }) => (verdict === 'reject' && !reason ? 'rejects without a reason' : undefined),
    onNoRuling: (reason) =>
      failed({ cause: 'review', reason, remedy: `Resume the lane to ask again. ${howToLand(context)}` }),
    onRuling({ verdict, reason }, by) {
      const said = { role: 'reviewer', by, reason, commit: progress.commit ?? '' } as const;
      if (verdict === 'approve') return approved(said);
      const rejection: Review = { ...said, verdict: 'rejected' };
      const turn: Turn =
        context.lane.arbiter && progress.attempts >= progress.lastAttempt
          ? { changes: { stage: 'arbitrate', arbiter: anew(progress.arbiter), misreadings: undefined } }
          : progress.attempts >= progress.lastAttempt
            ? failed({ ...objection(rejection), remedy: choices(context) })
            : tryAgain(progress, objection(rejection));
      return { ...turn, changes: { ...turn.changes, review: rejection } };
    },
  });

/** Only work that has passed its commands and its check gets this far, so those are never the arbiter's to overrule. */
export const arbitrate: StageRunner = (context, progress) => {
  const hold = (reason: string): Turn => ({
    end: {
      state: 'held',
      failure: {
        cause: 'review',
        reason,
        stdout: progress.review?.reason,
        remedy: choices(context),
      },
    },
  });
  return hear(context, progress, {
    role: 'arbiter',
    words: ['approve', 'follow-up', 'hold'],
    faultOf: ({ verdict, fields }) =>
      verdict === 'follow-up' && !inWords(fields.task) ? 'asks for a follow-up and gives no "task"' : undefined,
    onNoRuling: hold,
    onRuling({ verdict, reason, fields }, by) {
      if (verdict === 'hold') return hold(`the arbiter ${by} leaves it to a person${reason && `: ${reason}`}`);
      const followUps =
        verdict === 'follow-up' ? [...(progress.followUps ?? []), inWords(fields.task)] : progress.followUps;
      return approved({ role: 'arbiter', by, reason, commit: progress.commit ?? '' }, { followUps });
    },
  });
};

export function objection({ by, reason }: Review): Failure {
  return {
    cause: 'review',
    reason: `the reviewer ${by} rejected the work (${clipped(firstLine(reason.replace(/^- /, '')), 300)})`,
    stdout: reason,
    remedy: 'Mend what the review names. If it is mistaken, say why in your final message.',
  };
}

function approved(said: Omit<Review, 'verdict'>, more?: Partial<Progress>): Turn {
  return { changes: { stage: 'merge', review: { ...said, verdict: 'approved' }, ...more } };
}

function choices(context: LaneContext): string {
  const { wave, lane } = context;
  return `${howToLand(context)}. To send it back: nightlane resume ${wave.name}/${lane.id} --note "..."`;
}

function howToLand({ wave, lane }: LaneContext): string {
  return `To land it as it is: nightlane approve ${wave.name}/${lane.id}`;
}
