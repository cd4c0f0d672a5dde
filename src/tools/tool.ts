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

/** The cause and the next step, for a model to act on. A flag is given the name that the tool has for it. */
export function explain(error: unknown, tool?: Tool): string {
  if (!(error instanceof NightlaneError)) return plain(messageOf(error));
  const keys = Object.keys(tool?.input.shape ?? {});
  const asArgument = (flag: string, name: string) => (keys.includes(name) ? `"${name}"` : flag);
  return plain(`${error.message}\n${error.hint}`).replace(/(?<!\S|nightlane .*)--(\w+)\b/g, asArgument);
}

/** Every byte of an answer stays in the caller's context. */
export function clip<Text extends string | undefined>(text: Text, length = 300): Text {
  return (text && clipped(plain(text), length)) as Text;
}

export function unlessEmpty<T>(items: T[], most = 20): T[] | undefined {
  return items.length > 0 ? items.slice(0, most) : undefined;
}
