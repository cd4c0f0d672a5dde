/** Codes that mean wrong usage or configuration: nothing was started. */
const USAGE_CODES = [
  'usage',
  'invalid-plan',
  'invalid-config',
  'name-taken',
  'not-found',
  'nested-wave',
  'newer-format',
] as const;

export type ErrorCode = (typeof USAGE_CODES)[number] | 'refused' | 'git' | 'state' | 'conductor' | 'planning';

/** One fault in a file that a person wrote. */
export interface Problem {
  file: string;
  line?: number;
  column?: number;
  /** The path of keys, for a value that has no file. */
  at?: string;
  message: string;
}

/** An error for people: the message names the cause and the hint names the next step. */
export class NightlaneError extends Error {
  override name = 'NightlaneError';
  readonly code: ErrorCode;
  readonly hint: string;
  readonly problems: Problem[] | undefined;

  constructor(code: ErrorCode, message: string, hint: string, problems?: Problem[]) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.problems = problems;
  }

  get isUsage(): boolean {
    return USAGE_CODES.some((code) => code === this.code);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
