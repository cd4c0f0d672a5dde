import { LineSplitter } from '../basics/line-splitter.ts';
import { redactor } from '../config/secrets.ts';
import type { Checkpoint } from '../gate/asking/settle.ts';
import type { JobControl, Observer } from '../job/observer.ts';
import type { JobSpec } from '../job/record.ts';
import { attempt } from '../os/errno.ts';
import { writeRecord } from '../store/files.ts';
import { ADAPTERS } from './adapters/index.ts';
import { applyEvent, type Digest, digestFile } from './digest.ts';
import { JsonLines } from './json-lines.ts';
import { Patience } from './patience.ts';
import { TranscriptWriter } from './transcript.ts';
import type { AgentEvent, AgentKind, CommandRan } from './types.ts';
import type { Usage } from './usage.ts';
import { Warden } from './warden.ts';

export interface ObserverSettings {
  kind: AgentKind;
  /** The conversation's usage before this call. */
  before: Usage;
  checkpoint: Checkpoint;
  scratch: string;
  /** Why the agent is called again, for the transcript. */
  feedback?: string;
}

const SAVE_EVERY_MS = 250;
const LONGEST_STDERR_LINE = 8192;
const LONGEST_QUOTE = 200;

/** Inside an agent's keeper: answers its hook, reads its stream, and keeps the call's digest and transcript on disk. */
export function observeAgent(
  { dir: jobDir, env }: JobSpec,
  { kind, before, checkpoint, scratch, feedback }: ObserverSettings,
  control: JobControl,
): Observer | undefined {
  const reader = ADAPTERS[kind].reader?.();
  if (!reader || kind === 'declared') return undefined;
  const secrets = redactor(env);
  const transcript = new TranscriptWriter(jobDir);
  if (feedback) transcript.note(`it is told: ${secrets.text(feedback)}`);
  let digest: Digest = { usage: before, message: '' };
  let saving: NodeJS.Timeout | undefined;

  function save(): void {
    clearTimeout(saving);
    saving = undefined;
    attempt(() => writeRecord(digestFile(jobDir), digest));
  }

  const patience = new Patience(() => {
    digest = { ...digest, gaveUp: true };
    control.stop();
  });

  const warden = new Warden({
    agent: kind,
    checkpoint,
    scratch,
    env,
    hold: control.hold,
    onRefusal: (command, { reason }) => transcript.refusal(secrets.text(command), reason),
  });

  function audit({ id, command }: CommandRan): void {
    if (warden.redeem(id) || digest.ungated !== undefined) return;
    digest = { ...digest, ungated: secrets.text(command).slice(0, LONGEST_QUOTE) };
    save();
    control.stop();
  }

  function take(event: AgentEvent): void {
    if (event.type === 'ran') return void audit(event);
    // What a CLI says as it is being stopped must not hide why it was.
    if (digest.gaveUp && event.type !== 'usage') return;
    const isNewSession = event.type === 'session' && event.id !== digest.session;
    digest = applyEvent(digest, event, before);
    transcript.add(event);
    patience.note(event);
    // A keeper that is killed must not take the way back into the conversation with it.
    if (isNewSession) save();
    else saving ??= setTimeout(save, SAVE_EVERY_MS);
  }

  const lines = new JsonLines((event) => reader.event(event).forEach(take));
  const stderr = new LineSplitter(LONGEST_STDERR_LINE);
  return {
    output(stream, chunk) {
      if (stream === 'stdout') return lines.write(chunk);
      if (!reader.stderrLine) return;

      for (const line of stderr.take(chunk)) reader.stderrLine(line.slice(0, LONGEST_STDERR_LINE)).forEach(take);
    },
    async end() {
      lines.endLine();
      await warden.close();
      save();
    },
  };
}
