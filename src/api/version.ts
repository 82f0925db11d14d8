/** Any other `version` is a range. */
export const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

export const COMMIT = /^[0-9a-f]{40}$/;

/** The tag that a range took a chart of this version from. Helm matches a range only against tags without a "v". */
export function tagOf(version: string): string {
  return version.replace(/^v/, '');
}
