import { StringDecoder } from 'node:string_decoder';

const LONGEST_LINE = 16_384;

/** Cuts one stream into lines. */
export class LineSplitter {
  readonly #decoder = new StringDecoder('utf8');
  /** What has come of a line that has not ended. */
  rest = '';

  take(chunk: Buffer): string[] {
    const lines = (this.rest + this.#decoder.write(chunk)).split('\n');
    this.rest = lines.pop() ?? '';
    const whole = lines.map((line) => line.replace(/\r$/, ''));
    return this.rest.length > LONGEST_LINE ? [...whole, ...this.flush()] : whole;
  }

  flush(): string[] {
    const { rest } = this;
    this.rest = '';
    return rest ? [rest] : [];
  }
}
