export function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

export function timeOfDay(): string {
  return new Date().toTimeString().slice(0, 8);
}
