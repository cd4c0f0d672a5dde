const UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

/** Bytes, from a text such as `500MB` or `2 GiB`. A bare number counts bytes. */
export function parseSize(value: string | number): number | undefined {
  const [, count, prefix, binary] = /^\s*(\d*\.?\d+)\s*(?:([kmgtp])(i)?)?b?\s*$/i.exec(String(value)) ?? [];
  const power = prefix ? 'kmgtp'.indexOf(prefix.toLowerCase()) + 1 : 0;
  return count === undefined ? undefined : Math.round(Number(count) * (binary ? 1024 : 1000) ** power);
}

export function formatSize(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}
