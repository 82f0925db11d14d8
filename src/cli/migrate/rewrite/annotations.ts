/** Names the patches that would strip the annotations on which the handover relies. */
import type { Content } from '../../input/objects.js';
import { HANDED_OVER } from '../../import/flux.js';
import { groupBy } from '../collections.js';
import { kindOf, nameOf, namespaceOf } from '../kinds.js';
import { patchedWith, type Build, type Patch } from '../kustomize/patches.js';
import { selects } from '../kustomize/selector.js';
import type { Context } from '../obstacles.js';
import type { Releases } from '../releases.js';
import type { Changes } from '../repository/changes.js';
import { mapAt } from '../repository/manifest.js';
import { NOT_PRUNED, type Account } from './accounts.js';

const ADVICE = 'Before you push, make it set single annotations, as a strategic merge does, or narrow its target';

/** `rewritten` has the patches that no longer reach a suspended HelmRelease, nor any kind that they did not reach. */
export function reportStrippedAnnotations(
  { builds }: Context,
  { migrated }: Releases,
  { rewritten, accounts }: { rewritten: Set<Patch>; accounts: Account[] },
  changes: Changes,
): void {
  const stripping = (key: string): Patch[] =>
    builds.patches.filter((patch) => !rewritten.has(patch) && strips(patch, key));
  const report = ({ site }: Patch, what: string): void =>
    changes.lose(site.manifest, `a patch here strips ${what}. ${ADVICE}`);

  const hit = new Set([...migrated.values()].flatMap(({ steps }) => steps.flatMap(patchesOf)));
  for (const patch of stripping(HANDED_OVER).filter((each) => hit.has(each)))
    report(patch, `${HANDED_OVER} from a suspended HelmRelease, so that another patch could resume it`);

  const byHome = groupBy(accounts, ({ home }) => home);
  const objectsIn = (build: Build): Content[] => [
    ...(byHome.get(build) ?? []).flatMap(({ objects }) => objects),
    ...build.includes.flatMap(objectsIn),
  ];
  for (const patch of stripping(NOT_PRUNED)) {
    const { manifest } = patch.site;
    const own = builds.all.filter(
      (each) => each.site?.manifest === manifest || builds.parts.get(each)?.includes(manifest),
    );
    if (own.flatMap(objectsIn).some((object) => reaches(patch, object)))
      report(patch, `${NOT_PRUNED} from the new account, so that Flux could prune it while a Job needs it`);
  }
}

function patchesOf({ hits }: Build['steps'][number]): Patch[] {
  return hits.map(({ patch }) => patch);
}

/** Each operation is tried alone, because the others may need fields that the probe lacks. */
function strips({ documents }: Patch, key: string): boolean {
  const probe = { metadata: { annotations: { [key]: 'kept' } } };
  return documents
    .flatMap(({ content }): unknown[] => (Array.isArray(content) ? content.map((each: unknown) => [each]) : [content]))
    .some((part) => !(key in mapAt(patchedWith(probe, part) ?? probe, 'metadata.annotations')));
}

function reaches({ target, documents }: Patch, content: Content): boolean {
  if (target) return selects(target, { content, names: [nameOf(content)], namespaces: [namespaceOf(content) ?? ''] });
  return documents.some((each) => kindOf(each.content) === kindOf(content) && nameOf(each.content) === nameOf(content));
}
