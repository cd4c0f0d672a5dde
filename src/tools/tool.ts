import type * as z from 'zod';
import { plain } from '../basics/plain.ts';
import { clipped } from '../basics/wording.ts';
import { messageOf, NightlaneError } from '../store/errors.ts';

export interface Call {
  cwd: string;
  signal?: AbortSignal;
  progress(done: number, total: number, message: string): void;
}

/** One tool for an agent, whichever protocol carries it. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  output: Output;
  annotations: Record<'readOnlyHint' | 'destructiveHint' | 'idempotentHint' | 'openWorldHint', boolean>;
  run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
}

export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>): Tool {
  return tool;
}

/** The cause and the next step, for a model to act on. */
export function explain(error: unknown): string {
  return plain(error instanceof NightlaneError ? `${error.message}\n${error.hint}` : messageOf(error));
}

/** Every byte of an answer stays in the caller's context. */
export function clip<Text extends string | undefined>(text: Text, length = 300): Text {
  return (text && clipped(plain(text), length)) as Text;
}

export function unlessEmpty<T>(items: T[], most = 20): T[] | undefined {
  return items.length > 0 ? items.slice(0, most) : undefined;
}
