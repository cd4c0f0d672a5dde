import type { Environment } from '../../os/types.ts';

const SYSTEM_FOLDERS: Record<string, string> = { darwin: '/Library/Application Support', win32: 'C:\\ProgramData' };

/** The system's lock always applies. NIGHTLANE_POLICY_LOCK names one more, which can only tighten further. */
export function lockPaths(env: Environment): string[] {
  const system = `${SYSTEM_FOLDERS[process.platform] ?? '/etc'}/nightlane/policy.lock.json`;
  return env.NIGHTLANE_POLICY_LOCK ? [system, env.NIGHTLANE_POLICY_LOCK] : [system];
}
