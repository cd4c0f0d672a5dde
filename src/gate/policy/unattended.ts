import type { Policy } from '../types.ts';

/** What an unattended policy lacks, if anything. */
export function whyNotUnattended({ mode, isolation, allowPrograms }: Policy): string | undefined {
  const lacking = [
    isolation === 'none' && 'gate.isolation (sandbox, or container, vm or account if you provide that)',
    !allowPrograms?.length && 'gate.allowPrograms (nightlane init writes one)',
  ].filter(Boolean);
  return mode === 'unattended' && lacking.length > 0
    ? `unattended mode needs ${lacking.join(' and ')}, set in nightlane.yaml.`
    : undefined;
}
