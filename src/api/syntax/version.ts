/** Any other `version` is a range. */
export const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

const BOUND = String.raw`(!=|[<>]=?|=[<>]?|~>?|\^)?(v?[\dxX*]+(\.[\dxX*]+){0,2}([-+_][\w.+-]+)?)?`;

/** False for what Helm is sure to refuse, such as `latest`. It does not check the order of the parts. */
export function mayBeRange(text: string): boolean {
  const isBound = (word: string): boolean => word === '-' || new RegExp(`^${BOUND}$`).test(word);
  // One bound may follow another with no space between them.
  return text.split(/[\s,|]+|(?<=[\w*])(?=[!<>=~^])/).every(isBound);
}

export const COMMIT = /^[0-9a-f]{40}$/;
