import type { Adapter, AgentKind } from '../types.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { declared } from './declared.ts';

export const ADAPTERS: Record<AgentKind, Adapter> = { claude, codex, declared };

/** In the order in which a default agent is looked for. */
export const BUILT_IN: AgentKind[] = ['claude', 'codex'];
