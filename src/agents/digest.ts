import { join } from 'node:path';
import { readRecord } from '../store/files.ts';
import type { AgentEvent, Fault } from './types.ts';
import type { Usage } from './usage.ts';

/** All that is known of one call of an agent, at any moment. */
export interface Digest {
  session?: string;
  /** Of the whole conversation, earlier calls included, so that nothing is ever added twice. */
  usage: Usage;
  message: string;
  activity?: string;
  /** The error that the CLI is retrying, or that it ended on. */
  fault?: Fault;
  /** Absent while the stream has no closing event. */
  ending?: 'success' | 'failure';
}

const ACTIVITY_LENGTH = 200;

export const digestFile = (jobDir: string) => join(jobDir, 'digest.json');
export const transcriptFile = (jobDir: string) => join(jobDir, 'transcript.jsonl');

export function readDigest(jobDir: string): Digest | undefined {
  return readRecord(digestFile(jobDir));
}

/** `before` is the conversation's usage when this call began. */
export function applyEvent(digest: Digest, event: AgentEvent, before: Usage): Digest {
  const { usage } = digest;
  const working = (activity: string) => ({
    ...digest,
    activity: activity.trim().slice(0, ACTIVITY_LENGTH),
    fault: undefined,
    ending: undefined,
  });
  switch (event.type) {
    case 'session':
      return { ...digest, session: event.id };
    case 'turn':
      return { ...digest, usage: { ...usage, turns: usage.turns + 1 } };
    case 'message':
      return { ...working(event.text), message: event.text };
    case 'tool':
      return { ...working(`${event.name}: ${event.input}`), usage: { ...usage, toolCalls: usage.toolCalls + 1 } };
    case 'result':
      return digest;
    case 'usage': {
      const update = (key: 'tokens' | 'cost') => {
        const figure = event[key];
        if (figure === undefined) return usage[key];
        if (event.covers === 'call') return (usage[key] ?? 0) + figure;
        return Math.max(usage[key] ?? 0, figure + (event.covers === 'run' ? (before[key] ?? 0) : 0));
      };
      return { ...digest, usage: { ...usage, tokens: update('tokens'), cost: update('cost') } };
    }
    case 'retry':
      return { ...working(`retrying: ${event.fault.text}`), fault: event.fault };
    case 'failure':
      return { ...digest, fault: event.fault, ending: 'failure' };
    case 'success':
      return { ...digest, message: event.text || digest.message, fault: undefined, ending: 'success' };
  }
}
