import { closeSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { ifThere, listFolder } from '../store/files.ts';
import { readFrom } from '../store/lines.ts';

/*
 * A stream is stored in segments, each named by the offset at which it starts: `stdout.0`, `stdout.4194304`.
 * The first and the last two are kept, so the head and the tail are on disk at every instant.
 */
export const STREAMS = ['stdout', 'stderr'] as const;
export type Stream = (typeof STREAMS)[number];

export const SEGMENT_BYTES = 4 * 1024 * 1024;
const READ_BYTES = 65536;

export class OutputWriter {
  readonly #path: (offset: number) => string;
  #written = 0;
  #fd: number | undefined;

  constructor(dir: string, stream: Stream) {
    this.#path = (offset) => join(dir, `${stream}.${offset}`);
  }

  /** A full disk costs the output, never the keeper. */
  write(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const used = this.#written % SEGMENT_BYTES;
      if (used === 0) this.#startSegment();
      const length = Math.min(chunk.length - from, SEGMENT_BYTES - used);
      const fd = this.#fd;
      if (fd !== undefined) attempt(() => writeSync(fd, chunk, from, length));
      from += length;
      this.#written += length;
    }
  }

  #startSegment(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    const expired = this.#written - 2 * SEGMENT_BYTES;
    if (expired > 0) rmSync(this.#path(expired), { force: true });
    this.#fd = attempt(() => openSync(this.#path(this.#written), 'w', 0o600));
  }
}

export class OutputReader {
  readonly #dir: string;
  readonly #stream: Stream;
  #position = 0;

  constructor(dir: string, stream: Stream) {
    this.#dir = dir;
    this.#stream = stream;
  }

  /** What has been written since the last call, with a line in the place of each cut. */
  *readNew(): Generator<Buffer> {
    for (const { path, offset } of segments(this.#dir, this.#stream)) {
      for (;;) {
        const from = Math.max(this.#position, offset);
        const chunk = readFrom(path, from - offset, READ_BYTES);
        if (chunk.length === 0) break;
        if (from > this.#position)
          yield Buffer.from(`\n[nightlane cut ${from - this.#position} bytes of output here]\n`);
        this.#position = from + chunk.length;
        yield chunk;
      }
    }
  }
}

export function readOutput(dir: string, stream: Stream): Buffer {
  return Buffer.concat([...new OutputReader(dir, stream).readNew()]);
}

/** The last lines of a stream, as evidence for a person or an agent. */
export function tailOf(dir: string, stream: Stream, lines = 20, bytes = 4000): string {
  const ends = segments(dir, stream)
    .slice(-2)
    .map(({ path }) => readFrom(path, Math.max(0, (ifThere(() => statSync(path).size) ?? 0) - bytes)));
  return Buffer.concat(ends).subarray(-bytes).toString().trimEnd().split('\n').slice(-lines).join('\n');
}

export function wasCut(dir: string, stream: Stream): boolean {
  return segments(dir, stream).some(({ offset }, index) => offset > index * SEGMENT_BYTES);
}

function segments(dir: string, stream: Stream): { path: string; offset: number }[] {
  return listFolder(dir)
    .filter((name) => name.startsWith(`${stream}.`))
    .map((name) => ({ path: join(dir, name), offset: Number(name.slice(stream.length + 1)) }))
    .sort((a, b) => a.offset - b.offset);
}
