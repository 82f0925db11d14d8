/** Chart versions and ranges. Helm resolves a range; the runner only checks what it is given. */
import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { EXACT_VERSION } from '../../../src/api/version.js';

const LENIENT = { loose: true, includePrerelease: true };

/** A leading "v" does not count, nor does build metadata that was not asked for. Anything answers a range. */
export function isAskedFor(version: string, asked: string): boolean {
  if (!EXACT_VERSION.test(asked)) return true;
  const [got, wanted] = [coerce(version, LENIENT), coerce(asked, LENIENT)];
  return !!wanted && got?.compare(wanted) === 0 && [got.build.join(), ''].includes(wanted.build.join());
}

export function isLower(version: string, other: string): boolean {
  const floor = coerce(other, LENIENT);
  return !!floor && coerce(version, LENIENT)?.compare(floor) === -1;
}

export function hasHigherMajor(version: string, other: string): boolean {
  return (coerce(version, LENIENT)?.major ?? 0) > (coerce(other, LENIENT)?.major ?? Infinity);
}

/** False also for a range in a syntax that only Helm knows, such as `!=1.2.0`. */
export function isOutside(version: string, range: string): boolean {
  const known = validRange(range.replaceAll(',', ' '), LENIENT);
  return !!known && !range.includes('!') && !satisfies(coerce(version, LENIENT) ?? '', known, LENIENT);
}
