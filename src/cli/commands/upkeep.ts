import { plain } from '../../basics/plain.ts';
import { formatSize } from '../../basics/size.ts';
import { listed } from '../../basics/wording.ts';
import { type Diagnosis, examineMachine } from '../../upkeep/doctor/doctor.ts';
import { collectGarbage, type GcReport } from '../../upkeep/gc/collect.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, report } from '../print.ts';
import { oneLine, paint, table } from '../render/text.ts';

const STYLES = { ok: 'green', note: 'yellow', problem: 'red' } as const;

export async function doctor(options: JsonOption): Promise<void> {
  const diagnosis = await examineMachine(process.cwd());
  report(diagnosis, options, renderDiagnosis);
  process.exitCode = diagnosis.ok ? 0 : 1;
}

export async function gc(options: JsonOption & { dryRun?: boolean; wave?: string }): Promise<void> {
  if (!options.dryRun) refuseInsideLane("remove nightlane's state", 'That is for the user to do.');
  const result = await collectGarbage({ cwd: process.cwd(), dryRun: options.dryRun, wave: options.wave });
  report(result, options, renderGc);
  process.exitCode = result.errors.length > 0 ? 1 : 0;
}

function renderDiagnosis({ ok, checks }: Diagnosis): string {
  const rows = checks.flatMap(({ name, status, detail, remedy }) => [
    [paint(STYLES[status], status), name, oneLine(detail, 400)],
    ...(remedy ? [['', '', `→ ${oneLine(remedy, 600)}`]] : []),
  ]);
  return [
    ...table(['', '', ''], rows).slice(1),
    '',
    ok
      ? `Nothing needs you.${checks.some(({ status }) => status === 'note') ? ' Each "note" says what is missing here.' : ''}`
      : 'Something needs you: see each "problem".',
  ].join('\n');
}

function renderGc({ dryRun, removed, kept, recent, errors, bytes }: GcReport): string {
  const verb = (kind: string) =>
    kind === 'lost-job' || kind === 'service'
      ? dryRun
        ? 'would stop'
        : 'stopped'
      : dryRun
        ? 'would remove'
        : 'removed';
  const lines = [
    ...removed.map(
      ({ kind, name, reason, bytes, remark }) =>
        `${verb(kind)} ${kind} ${name}${bytes ? ` (${formatSize(bytes)})` : ''}: ${reason}${remark ? `\n  ${remark}` : ''}`,
    ),
    ...kept.map(({ kind, name, reason }) => `kept ${kind} ${name}: ${reason}`),
    ...(recent.length > 0
      ? [
          `kept, since retention.waves has not passed: ${listed(recent, 5)}. To discard one, in its project: nightlane gc --wave NAME`,
        ]
      : []),
    ...errors.map(({ name, message, hint }) => `could not remove ${name}: ${message}${hint ? `\n  ${hint}` : ''}`),
  ];
  const total =
    removed.length === 0
      ? `Nothing ${dryRun ? 'would be' : 'was'} removed.`
      : dryRun
        ? `That would free ${formatSize(bytes)}. Nothing was changed.`
        : `Freed ${formatSize(bytes)}.`;
  return plain([...lines, total].join('\n'));
}
