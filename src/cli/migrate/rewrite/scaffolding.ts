/** Takes out of the patches what only the suspended HelmReleases needed. */
import { isMap, type Node } from 'yaml';
import { API_VERSION } from '../../../api/names.js';
import { groupBy } from '../collections.js';
import { isPlaceholder } from '../handover.js';
import { isRelease, RELEASE_GROUP } from '../kinds.js';
import type { Hit, Patch } from '../kustomize/patches.js';
import type { Context } from '../obstacles.js';
import type { Changes } from '../repository/changes.js';
import { literal } from '../repository/edit.js';
import { textAt } from '../repository/manifest.js';
import { BOTH, CHARTS, NOT_HANDED_OVER, withTarget } from './overlays.js';

/** The builds must follow the suspended HelmReleases that stay. Returns how many patches were narrowed or removed. */
export function removeScaffolding(
  { builds, repository }: Pick<Context, 'builds' | 'repository'>,
  changes: Changes,
): number {
  const hits = groupBy(
    builds.all.flatMap(({ steps }) => steps.flatMap((step) => step.hits)),
    ({ patch }) => patch,
  );
  const isAnySuspended = repository.manifests.some((each) => isPlaceholder(each.content) && !changes.isRemoved(each));
  const dead = new Set<Patch>();
  let count = 0;
  for (const patch of builds.patches.filter(({ site }) => !repository.whyNotWritable(site.manifest.file))) {
    const reached = hits.get(patch) ?? [];
    const edit = (change: (item: Node) => Node[]): void => {
      const replace = (item: Node, index: number): Node[] => (index === patch.index ? change(item) : [item]);
      changes.edit(patch.site.manifest, { path: patch.site.path, replace });
      count++;
    };
    const selectors = textAt(patch.target, 'annotationSelector')?.split(',') ?? [];
    const isSparing = selectors.includes(NOT_HANDED_OVER);
    if (patch.target?.kind === BOTH.kind && patch.target.group === BOTH.group) {
      if (!reached.some(({ before }) => isRelease(before))) edit((item) => [narrowed(item, patch)]);
    } else if (isSparing && isDead(patch, reached)) {
      dead.add(patch);
      edit(() => []);
    } else if (isSparing && !isAnySuspended) {
      const others = selectors.filter((each) => each !== NOT_HANDED_OVER).join(',');
      edit((item) => [withTarget(item, { annotationSelector: others || undefined })]);
    }
  }
  for (const [file, patches] of groupBy(builds.patches, (patch) => patch.file)) {
    if (!file || repository.whyNotWritable(file) || !patches.every((patch) => dead.has(patch))) continue;
    for (const document of repository.read(file)) changes.replace(document, '');
  }
  return count;
}

/** A target that may select other kinds, or the releases of another repository, is never known to be dead. */
function isDead({ target, site }: Patch, reached: Hit[]): boolean {
  const isForReleases = target?.kind === 'HelmRelease' || target?.group === RELEASE_GROUP;
  return isForReleases && reached.length === 0 && !site.mayBeForeign;
}

function narrowed(item: Node, { documents: [document], file }: Patch): Node {
  if (document && !file && isRelease(document.content) && isMap(item)) {
    const text = document.text
      .replace(/helm\.toolkit\.fluxcd\.io\/\w+/, API_VERSION)
      .replace(/(kind["']?: *["']?)HelmRelease/, '$1HelmChart');
    item.set('patch', literal(text));
  }
  return withTarget(item, CHARTS);
}
