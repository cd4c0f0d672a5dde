export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

const UNIT_MS = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|[dhms])\s*/g;

export const DURATION_FORMS = 'a duration such as 500ms, 90s, 15m or 1h30m';

/** Milliseconds, or undefined if the text is no duration. A bare number counts seconds. */
export function parseDuration(value: string | number): number | undefined {
  const text = String(value).trim();
  if (/^\d*\.?\d+$/.test(text)) return Math.round(Number(text) * 1000);
  if (text === '' || text.replace(PART, '') !== '') return undefined;
  const parts = [...text.matchAll(PART)].map(
    ([, count, unit]) => Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS],
  );
  return Math.round(parts.reduce((sum, part) => sum + part));
}

/** The two largest units, as in `1h30m`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`;
  let rest = Math.round(ms / 1000) * 1000;
  const parts = Object.entries(UNIT_MS).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count ? count + unit : '';
  });
  const first = parts.findIndex(Boolean);
  return parts.slice(first, first + 2).join('');
}

export interface Stretch {
  startedAt?: string;
  endedAt?: string;
  /** The time between its earlier ends and the resumes that followed them. */
  pausedMs?: number;
}

/** Empty if it has not started. */
export function elapsed({ startedAt, endedAt, pausedMs = 0 }: Stretch, now = Date.now()): string {
  if (!startedAt) return '';
  return formatDuration(Math.max(0, (endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt) - pausedMs));
}
