import { allApprovals, answerApproval } from '../../wave/approvals.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, report } from '../print.ts';
import { renderApproval } from '../render/approvals.ts';
import { indent, oneLine, paint, plain } from '../render/text.ts';

export function approvals(options: JsonOption): void {
  report({ approvals: allApprovals() }, options, ({ approvals }) => {
    const each = approvals.map(
      (one) => `${paint('bold', `${one.wave}/${one.lane}`)} in ${plain(one.project)}\n${indent(renderApproval(one))}`,
    );
    return each.join('\n\n') || 'No command waits for approval.';
  });
}

export function answer(id: string, outcome: 'approved' | 'denied', options: JsonOption): void {
  refuseInsideLane('answer what the gate asks', 'Only a person can, from a terminal outside the lane.');
  report(
    answerApproval(id, outcome),
    options,
    ({ wave, lane, command }) =>
      `${outcome === 'approved' ? 'Approved' : 'Denied'} for ${wave}/${lane}: ${oneLine(command)}`,
  );
}
