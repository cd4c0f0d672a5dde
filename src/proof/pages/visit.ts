import type { PageJourney } from '../../config/check.ts';
import type { Observation } from '../types.ts';

/** One observation for each page, in order. A fact named `screenshot` is the path of a PNG in `scratch`. */
export async function visitPages(_baseUrl: string, pages: PageJourney[], _scratch: string): Promise<Observation[]> {
  return pages.map(() => ({ couldNotRun: 'pages cannot be checked yet' }));
}
