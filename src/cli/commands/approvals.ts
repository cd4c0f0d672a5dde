import { plain } from '../../basics/plain.ts';
import { allApprovals, answerApproval } from '../../wave/approvals.ts';
import { approveLane } from '../../wave/control.ts';
import { findTarget } from '../../wave/find.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, report } from '../print.ts';
import { renderApproval } from '../render/approvals.ts';
import { indent, oneLine, paint } from '../render/text.ts';
import { renderWave } from '../render/wave.ts';

export function approvals(options: JsonOption): void {
  report({ approvals: allApprovals() }, options, ({ approvals }) => {
    const each = approvals.map(
      (one) => `${paint('bold', `${one.wave}/${one.lane}`)} in ${plain(one.project)}\n${indent(renderApproval(one))}`,
    );
    return each.join('\n\n') || 'No command waits for approval.';
  });
}

export async function answer(id: string, outcome: 'approved' | 'denied', options: JsonOption): Promise<void> {
  refuseInsideLane('answer what the gate asks', 'Only a person can, from a terminal outside the lane.');
  const { wave, lane } = outcome === 'approved' && id.includes('/') ? findTarget(process.cwd(), id) : {};
  if (wave && lane) return report(await approveLane(wave, lane.id), options, renderWave);
  report(
    answerApproval(id, outcome),
    options,
    ({ wave, lane, command }) =>
      `${outcome === 'approved' ? 'Approved' : 'Denied'} for ${wave}/${lane}: ${oneLine(command)}`,
  );
}
