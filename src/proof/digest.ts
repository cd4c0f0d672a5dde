import { createHash } from 'node:crypto';

export function digestOf(value: unknown, length = 20): string {
  const content = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}
