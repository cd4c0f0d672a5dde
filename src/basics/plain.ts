import { stripVTControlCharacters } from 'node:util';

/** Control characters other than tab and newline, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from an agent or a command must not be able to drive the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r+\n?/g, '\n')
    .replace(UNPRINTABLE, '');
}
