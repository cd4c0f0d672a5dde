export function errnoOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Runs a read of something that may have vanished or be closed to us. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === undefined) throw error;
    return undefined;
  }
}

/** For an action that gives nothing: whether the system let it through. */
export function succeeds(act: () => void): boolean {
  return attempt(() => act() ?? true) !== undefined;
}
