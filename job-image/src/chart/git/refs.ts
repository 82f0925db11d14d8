/** What `git.ref` means among a repository's refs. It is pure. */
import { COMMIT } from '../../../../src/api/syntax/version.js';
import { Failure } from '../../io/failure.js';
import { resolveVersion } from '../versions.js';

/** By a ref's full name: the object that it points at, and the commit behind that, which differs for some tags. */
export type Refs = Map<string, { object: string; commit: string }>;

export interface Resolved {
  object: string;
  commit: string;
}

const [HEADS, TAGS] = ['refs/heads/', 'refs/tags/'];

/** Reads the output of `git ls-remote`. */
export function refsIn(listing: string): Refs {
  const refs: Refs = new Map();
  for (const [, id = '', name = '', isPeeled] of listing.matchAll(/^([0-9a-f]{40})\t([^\s^]+)(\^\{\})?$/gm))
    refs.set(name, { object: (isPeeled && refs.get(name)?.object) || id, commit: id });
  return refs;
}

/** "" is the repository's HEAD. */
export function resolve(ref: string, refs: Refs): Resolved {
  if (COMMIT.test(ref)) return [...refs.values()].find(({ commit }) => commit === ref) ?? { object: ref, commit: ref };
  const [whole, branch, tag] = [ref || 'HEAD', HEADS + ref, TAGS + ref].map((name) => refs.get(name));
  const inRange = refs.get(TAGS + highestTag(ref, [...refs.keys()]));
  const rival = tag ?? inRange;
  if (branch && rival && branch.commit !== rival.commit) {
    const other = tag
      ? `a tag. Write ${TAGS}${ref}`
      : 'a range over tags. Write the range in full, as in ">=1.0.0 <2.0.0",';
    throw new Failure(`git.ref ${ref} is both a branch and ${other} or ${HEADS}${ref}`, 'SourceRefused');
  }
  const found = whole ?? branch ?? rival;
  if (found) return found;
  const hint = /^[0-9a-f]{7,39}$/.test(ref) ? '. A commit needs all 40 characters of its hash' : '';
  throw new Failure(`The repository has no branch or tag that matches "${ref || 'HEAD'}"${hint}`, 'ChartNotFound');
}

/** The highest tag of the commit within the range, unless `range` is the name of a ref. */
export function tagOfCommit(commit: string, range: string, refs: Refs): string | undefined {
  if (refs.has(HEADS + range) || refs.has(TAGS + range)) return undefined;
  return highestTag(
    range,
    [...refs.keys()].filter((name) => refs.get(name)?.commit === commit),
  );
}

/** The commit of each tag, by its short name. */
export function tagsIn(refs: Refs): Map<string, string> {
  const tags = [...refs].filter(([name]) => name.startsWith(TAGS));
  return new Map(tags.map(([name, { commit }]) => [name.slice(TAGS.length), commit]));
}

function highestTag(range: string, refs: string[]): string | undefined {
  const names = refs.filter((name) => name.startsWith(TAGS)).map((name) => name.slice(TAGS.length));
  return range ? resolveVersion(range, { names, areTags: true }) : undefined;
}
