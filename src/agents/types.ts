import type { Environment } from '../os/types.ts';

export type AgentKind = 'claude' | 'codex' | 'declared';

/** An agent as one lane uses it: the configuration and the lane's options, merged. */
export interface Agent {
  name: string;
  kind: AgentKind;
  /** The program, and any arguments that must come first. */
  argv: string[];
  model?: string;
  args: string[];
  env: Record<string, string>;
  declared?: Declaration;
}

/** How to call a CLI that nightlane has no adapter for. */
export interface Declaration {
  prompt: 'stdin' | 'arg' | 'file';
  readOnlyArgs?: string[];
  writeArgs?: string[];
  modelFlag?: string;
}

export interface Call {
  agent: Agent;
  prompt: string;
  write: boolean;
  /** The conversation to carry on. */
  session?: string;
  /** A folder outside the project, for the files that this call needs. */
  scratch: string;
  env: Environment;
  /** US dollars that this call may still spend, for a CLI that states its cost only at the end. */
  maxCost?: number;
}

export interface Launch {
  argv: string[];
  env?: Record<string, string>;
  input?: string;
  /** Contents by path, to be written before the start. */
  files?: Record<string, string>;
}

/** An error that the CLI itself reported, as opposed to one in a tool's output or the model's prose. */
export interface Fault {
  text: string;
  /** The HTTP status, and the CLI's own name for the error, where it gives them. */
  status?: number;
  code?: string;
  /** Epoch milliseconds, from a structured field. */
  resetAt?: number;
  /** How long the CLI says that it will sleep before it tries again. */
  delayMs?: number;
}

/** What every CLI's stream is translated into. */
export type AgentEvent =
  | { type: 'session'; id: string }
  | { type: 'turn' }
  /** The model has begun to answer, so an error that was being retried is over. */
  | { type: 'replying' }
  | { type: 'message'; text: string }
  | { type: 'tool'; name: string; input: string; isShell: boolean }
  | { type: 'result'; text: string; failed: boolean }
  /** The figures cover one model call, this run of the CLI, or the whole conversation. */
  | { type: 'usage'; covers: 'call' | 'run' | 'session'; tokens?: number; cost?: number }
  | { type: 'retry'; fault: Fault }
  | { type: 'failure'; fault: Fault }
  | { type: 'success'; text?: string };

export interface StreamReader {
  /** Takes any JSON object at all, and ignores what it does not know. */
  event(event: Json): AgentEvent[];
  /** For a CLI that tells of its retries only there. */
  stderrLine?(line: string): AgentEvent[];
}

export interface Adapter {
  /** What the CLI's stream tells, and so what a budget can count. */
  reports: ('tokens' | 'cost')[];
  /** What a person does about a refused sign-in. */
  signIn: string;
  launch(call: Call): Launch;
  /** Absent for a CLI whose output is plain text. */
  reader?(): StreamReader;
  /** The arguments with which a person opens the conversation. */
  reopen?(session: string): string[];
}

export type Json = Record<string, unknown>;
