import { findProject } from '../git/project.ts';
import { NightlaneError } from '../store/errors.ts';
import { readHistory } from './history.ts';
import { chooseReference, type Reference } from './reference.ts';
import type { CheckResult } from './result.ts';

export interface CheckStatus {
  /** What a check would compare with now. Null if there is no such commit. */
  reference: Reference | null;
  lastCheck: CheckResult | null;
}

export async function checkStatus(cwd: string): Promise<CheckStatus> {
  const project = findProject(cwd);
  const reference =
    project.repository &&
    (await chooseReference(project).catch((error) => (error instanceof NightlaneError ? null : Promise.reject(error))));
  return { reference: reference ?? null, lastCheck: readHistory(project).last ?? null };
}
