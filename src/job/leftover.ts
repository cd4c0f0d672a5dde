import type { ProcessDetails } from '../os/types.ts';

export interface Leftover extends ProcessDetails {
  how: 'closed' | 'forced' | 'failed';
}

export const FATES = { closed: 'stopped', forced: 'stopped by force', failed: 'could not be stopped' };
