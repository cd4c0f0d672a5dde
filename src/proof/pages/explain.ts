import type { Difference, Expectation, Explanation } from '../types.ts';
import { summarise } from '../wording.ts';

export function explainPage(differences: Difference[]): Explanation[] {
  return [{ summary: summarise(differences), differences }];
}

export function learnPicture(_samples: string[]): Expectation | undefined {
  return undefined;
}
