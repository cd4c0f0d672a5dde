/** FNV-1a. Loading node:crypto for this would be a twentieth of the time of `status`. */
export function quickHash(text: string): string {
  const mix = (hash: bigint, byte: number) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return Buffer.from(text).reduce(mix, 0xcbf29ce484222325n).toString(16).padStart(16, '0');
}

/** The first hexadecimal digits of the SHA-256 of a text, of bytes, or of any other value's JSON. */
export function sha256(value: unknown, length = 20): string {
  const content = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex').slice(0, length);
}
