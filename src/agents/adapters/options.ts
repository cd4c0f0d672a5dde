/** A flag and its value, or nothing if there is no value. */
export function option(flag: string, value: string | undefined): string[] {
  return value === undefined ? [] : [flag, value];
}
