/** Milliseconds on the monotonic clock. `performance.now()` would first load a module, in every keeper. */
export function monotonicMs(): number {
  return process.uptime() * 1000;
}
