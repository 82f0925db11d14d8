/** Chart versions and ranges. A range means here what it means to Helm, and the same for every kind of source. It is pure. */
import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';
import type SemVer from 'semver/classes/semver.js';
import { EXACT_VERSION, mayBeRange } from '../../../src/api/syntax/version.js';

const LENIENT = { loose: true, includePrerelease: true };

/** npm allows a prerelease only after three numbers. */
const PRERELEASE_OF_WILDCARD = /(?<![\w.-])(v?[\dxX*]+(?:\.[\dxX*]+(?:\.[xX*])?)?)-[\w.]+/g;

/** What a source offers. */
export interface Offer {
  names: string[];
  /** Whether they are tags. Any text can be one, so only those with three numbers count as versions. */
  areTags: boolean;
}

/** The name that `wanted` stands for: itself, the highest version within it, or else a tag that is no version. */
export function resolveVersion(wanted: string, { names, areTags }: Offer): string | undefined {
  const versions = names.filter((name) => !areTags || EXACT_VERSION.test(name));
  if (versions.includes(wanted)) return wanted;
  const within = versions.flatMap((name) => {
    const version = parse(name);
    return version && isWithin(version, wanted) ? { name, version } : [];
  });
  // Of two that are equal, the one without a "v" is what Helm would find by itself.
  const [highest] = within.sort((a, b) => b.version.compare(a.version) || a.name.length - b.name.length);
  return highest?.name ?? names.find((name) => name === wanted);
}

export type NewerVersions = Partial<Record<'patch' | 'minor' | 'major', string>>;

/** The highest version above `current` at each distance. A prerelease counts only as the next of a prerelease. */
export function newerVersions(current: string, { names, areTags }: Offer): NewerVersions {
  const floor = parse(current);
  const highest = new Map<keyof NewerVersions, { name: string; version: SemVer }>();
  for (const name of names.filter((each) => !areTags || EXACT_VERSION.test(each))) {
    const version = parse(name);
    if (!floor || !version || version.compare(floor) <= 0) continue;
    if (version.prerelease.length > 0 && version.compareMain(floor) !== 0) continue;
    const distance = version.major > floor.major ? 'major' : version.minor > floor.minor ? 'minor' : 'patch';
    const rival = highest.get(distance);
    if (!rival || version.compare(rival.version) > 0) highest.set(distance, { name, version });
  }
  return Object.fromEntries([...highest].map(([distance, { name }]) => [distance, name]));
}

/** A leading "v" does not count, nor does build metadata that was not asked for. Anything answers a range. */
export function isAskedFor(version: string, asked: string): boolean {
  if (!EXACT_VERSION.test(asked)) return true;
  const [got, wanted] = [parse(version), parse(asked)];
  return !!wanted && got?.compare(wanted) === 0 && [got.build.join(), ''].includes(wanted.build.join());
}

export function isLower(version: string, other: string): boolean {
  const floor = parse(other);
  return !!floor && parse(version)?.compare(floor) === -1;
}

export function hasHigherMajor(version: string, other: string): boolean {
  return (parse(version)?.major ?? 0) > (parse(other)?.major ?? Infinity);
}

/** A prerelease that is deployed is not outside for being one. */
export function isOutside(version: string, range: string): boolean {
  const parsed = parse(version);
  return !parsed || !isWithin(parsed, range, true);
}

function parse(text: string): SemVer | null {
  return coerce(text, LENIENT);
}

/** Beyond npm's syntax, Helm has `,`, `!=`, `=>` and `=<`. A prerelease counts where its part of the range names any. */
function isWithin(version: SemVer, range: string, takesPrereleases = false): boolean {
  const spelled = range.replaceAll(',', ' ').replace(/=([<>])/g, '$1=');
  return (
    mayBeRange(range) &&
    spelled.split('||').some((part) => {
      const options = { loose: true, includePrerelease: takesPrereleases || /[\dxX*]-\w/.test(part) };
      const excluded = [...part.matchAll(/!=\s*(\S+)/g)].map(([, each = '']) => each);
      const bounds = part
        .replace(/!=\s*\S+/g, '')
        .replace(/(?<=[\w*])(?=[<>~^])/g, ' ')
        .replace(PRERELEASE_OF_WILDCARD, '$1');
      return satisfies(version, bounds, options) && !excluded.some((each) => satisfies(version, each, options));
    })
  );
}
