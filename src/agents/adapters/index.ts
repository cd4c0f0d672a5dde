import type { Adapter, AgentKind } from '../types.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { declared } from './declared.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

export const ADAPTERS: Record<AgentKind, Adapter> = { claude, codex, gemini, pi, opencode, declared };

/** In the order in which a default agent is looked for. */
export const BUILT_IN: AgentKind[] = ['claude', 'codex', 'gemini', 'pi', 'opencode'];
