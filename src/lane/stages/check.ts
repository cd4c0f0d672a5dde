import { posix } from 'node:path';
import { firstLine } from '../../basics/wording.ts';
import { CONFIG_FILE } from '../../config/names.ts';
import { readBlob } from '../../git/objects.ts';
import { succeeded } from '../../job/describe.ts';
import { programPath } from '../../os/own-process.ts';
import type { ChangeOrder, ChangeProof } from '../../proof/change.ts';
import type { Finding } from '../../proof/findings.ts';
import { readRecord } from '../../store/files.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { failureOf, runLaneJob } from '../jobs.ts';
import { lanePaths, proofFile } from '../paths.ts';
import type { Progress } from '../progress.ts';
import { afterChecks } from '../review/approval.ts';
import { type Failure, failed, type Turn, tryAgain } from '../turn.ts';
import { gitOf } from '../workspace.ts';

const FINDINGS_SHOWN = 10;

/** Compares the lane's commit with the one that it started from. */
export const check: StageRunner = async (context, progress) => {
  const { base = '', commit = '', start = base } = progress;
  // A lane that has landed meanwhile may have removed the journeys.
  const origins = [...new Set([start, gitOf(context).origin, base])];
  if (!(await Promise.all(origins.map((each) => mayHaveJourneys(context, each)))).includes(true))
    return { changes: { ...afterChecks(context.lane, progress), check: 'skipped' } };

  const { lane, wave, project, home, policy } = context;
  const order: ChangeOrder = {
    project,
    home,
    base,
    origins,
    commit,
    policy,
    setup: gitOf(context).setup,
    changes: lane.changes,
  };
  const result = proofFile(lanePaths(wave.dir, lane.id).job(progress));
  const job = await runLaneJob(context, progress, {
    command: [process.execPath, programPath('prover')],
    input: JSON.stringify({ ...order, result }),
  });
  const proof = succeeded(job.record) ? readRecord<ChangeProof>(result) : undefined;
  if (!proof) return { aftermath: job.aftermath, ...failed(failureOf(job, 'the check of its journeys')) };
  const turn = turnAfter(context, proof, progress);
  return { ...turn, aftermath: { ...job.aftermath, notes: proof.verdict === 'passed' ? notesOn(proof) : [] } };
};

function turnAfter(
  { wave, lane }: LaneContext,
  { verdict, findings, notChecked }: ChangeProof,
  progress: Progress,
): Turn {
  if (verdict === 'skipped' || verdict === 'passed')
    return { changes: { ...afterChecks(lane, progress), check: verdict } };
  if (verdict === 'regressed') {
    const turn = tryAgain(progress, regression(findings, progress));
    return { ...turn, changes: { ...turn.changes, check: verdict } };
  }
  const doubts = [...(progress.doubts ?? []), firstLine(notChecked[0])];
  const failure: Failure = {
    cause: 'inconclusive',
    reason: `its check was inconclusive twice (${doubts.at(-1)})`,
    remedy: `Mend the cause, then: nightlane resume ${wave.name}/${lane.id}`,
  };
  return { changes: { check: verdict, doubts }, end: doubts.length > 1 ? { state: 'held', failure } : undefined };
}

function regression(findings: Finding[], { merging }: Progress): Failure {
  const [first] = findings;
  const more = findings.length > 1 ? `, and ${findings.length - 1} more` : '';
  const shown = findings
    .slice(0, FINDINGS_SHOWN)
    .map(({ journey, summary, seal, diff }) => `${journey}: ${summary}${seal ? ` [sealed: ${seal}]` : ''}\n${diff}`);
  return {
    cause: 'regression',
    reason: `${merging ? 'with the work of other lanes merged in, ' : ''}what worked before has changed (${first?.journey}: ${first?.summary}${more})`,
    stdout: shown.join('\n\n'),
    remedy:
      'Restore that behaviour. Only the journeys that the plan names in "changes" may differ, and never in a sealed way.',
  };
}

function notesOn({ intended, notChecked }: ChangeProof): string[] {
  return [
    ...intended.map(({ journey, summary }) => `changed as planned: ${journey}: ${summary}`),
    ...notChecked.map((gap) => `not checked: ${gap}`),
  ];
}

/** Spares a process where the answer is plain. */
async function mayHaveJourneys(context: LaneContext, base: string): Promise<boolean> {
  const { repository, subfolder } = gitOf(context);
  const config = await readBlob(repository, base, posix.join(subfolder, CONFIG_FILE));
  return config?.includes('check') ?? false;
}
