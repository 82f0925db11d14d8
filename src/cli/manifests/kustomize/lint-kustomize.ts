/** Checks what Kustomize would get wrong without saying so, in its sources or in its output. */
import { refusalFindings, type Finding } from '../findings.js';
import type { Manifest, Manifests } from '../manifests.js';
import { unfollowedGenerators } from './generators.js';
import { goneReleases } from './gone-releases.js';
import { missedHashes } from './hashed-names.js';

export function lintKustomize(manifests: Manifests): Finding[] {
  const { tree, patches } = manifests.sources;
  return [
    ...goneReleases(tree),
    ...missedHashes(manifests),
    ...unfollowedGenerators(tree, [...manifests.ours, ...patches]),
    ...patches.flatMap(lintPatch),
  ];
}

/** A patch is only part of a manifest, and may have directives such as `$patch`. */
function lintPatch(patch: Manifest): Finding[] {
  const refusals = patch.refusals.filter(
    ({ path, cause, isRule }) =>
      path[0] === 'spec' && !isRule && cause !== 'is missing' && !String(path.at(-1)).startsWith('$'),
  );
  return refusalFindings(patch, refusals);
}
