/** The object with only these keys. */
export function pick<T extends object, Key extends keyof T>(whole: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(Object.entries(whole).filter(([key]) => keys.includes(key as Key))) as Pick<T, Key>;
}

/** The object without these keys. */
export function omit<T extends object, Key extends string>(whole: T, keys: readonly Key[]): Omit<T, Key> {
  return Object.fromEntries(Object.entries(whole).filter(([key]) => !keys.includes(key as Key))) as Omit<T, Key>;
}
