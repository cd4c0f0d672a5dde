/** FNV-1a. Loading node:crypto for this would be a twentieth of the time of `status`. */
export function digest(text: string): string {
  const mix = (hash: bigint, byte: number) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return Buffer.from(text).reduce(mix, 0xcbf29ce484222325n).toString(16).padStart(16, '0');
}
