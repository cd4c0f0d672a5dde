import type { Observer } from '../job/observer.ts';
import { attempt } from '../os/errno.ts';
import { writeRecord } from '../store/files.ts';
import { ADAPTERS } from './adapters/index.ts';
import { applyEvent, type Digest, digestFile } from './digest.ts';
import { JsonLines } from './json-lines.ts';
import { TranscriptWriter } from './transcript.ts';
import type { AgentEvent, AgentKind } from './types.ts';
import type { Usage } from './usage.ts';

export interface ObserverSettings {
  kind: AgentKind;
  /** The conversation's usage before this call. */
  before: Usage;
}

const SAVE_EVERY_MS = 250;

/** Reads an agent's stream inside its keeper, and keeps the call's digest and transcript on disk. */
export function observeAgent(jobDir: string, { kind, before }: ObserverSettings): Observer | undefined {
  const reader = ADAPTERS[kind].reader?.();
  if (!reader) return undefined;
  const transcript = new TranscriptWriter(jobDir);
  let digest: Digest = { usage: before, message: '' };
  let saving: NodeJS.Timeout | undefined;

  function save(): void {
    clearTimeout(saving);
    saving = undefined;
    attempt(() => writeRecord(digestFile(jobDir), digest));
  }

  function take(event: AgentEvent): void {
    const isNewSession = event.type === 'session' && event.id !== digest.session;
    digest = applyEvent(digest, event, before);
    transcript.add(event);
    // A keeper that is killed must not take the way back into the conversation with it.
    if (isNewSession) save();
    else saving ??= setTimeout(save, SAVE_EVERY_MS);
  }

  const lines = new JsonLines((event) => reader.event(event).forEach(take));
  return {
    output: (stream, chunk) => void (stream === 'stdout' && lines.write(chunk)),
    end() {
      lines.endLine();
      save();
    },
  };
}
