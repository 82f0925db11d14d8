/** Removes the sources that only the migrated releases used. */
import { posix } from 'node:path';
import { groupBy } from '../collections.js';
import { isSource, kindOf, nameOf } from '../kinds.js';
import type { Step } from '../kustomize/patches.js';
import { mapsIn } from '../kustomize/walk.js';
import type { Context } from '../obstacles.js';
import type { Releases } from '../releases.js';
import type { Changes } from '../repository/changes.js';
import { textAt, type Manifest } from '../repository/manifest.js';

/** Returns how many were removed. Namespaces are not compared, so a source stays if there is any doubt. */
export function removeUnusedSources(context: Context, releases: Releases, changes: Changes): number {
  const { repository, builds, converter } = context;
  const keyOf = ({ content }: Pick<Manifest, 'content'>): string => `${kindOf(content)} ${nameOf(content)}`;
  const wereUsed = new Set(
    [...releases.migrated.values()]
      .flatMap(({ steps }) => steps.flatMap((step) => converter.sourcesOf(step.content, step)))
      .map(({ source }) => keyOf(source.manifest)),
  );
  const steps = builds.all.flatMap((build) => build.steps);
  const sources = groupBy(
    steps.filter(({ content }) => isSource(content)),
    ({ manifest }) => manifest,
  );
  const patchFiles = new Set(builds.patches.flatMap(({ documents }) => documents));
  const listers = groupBy(
    steps.filter(({ previous, content }) => !previous && isSource(content)),
    ({ manifest }) => manifest,
  );

  const canRemove = (manifest: Manifest, own: Step[]): boolean => {
    const lists = (listers.get(manifest) ?? []).flatMap(({ build }) => builds.parts.get(build) ?? []);
    const patches = own.flatMap(({ hits }) => hits.map(({ patch }) => patch));
    const files = [manifest, ...lists, ...patches.flatMap(({ site, documents }) => [site.manifest, ...documents])];
    return !repository.linked.has(manifest.file) && !files.some(({ file }) => repository.whyNotWritable(file));
  };
  const candidates = groupBy(sources, ([manifest]) => keyOf(manifest));
  const going = new Set([...wereUsed].filter((key) => candidates.get(key)?.every((each) => canRemove(...each))));

  const isGone = (manifest: Manifest): boolean =>
    releases.migrated.has(manifest) || (isSource(manifest.content) && going.has(keyOf(manifest)));
  const keep = (content: unknown): void => {
    for (const { map, path } of mapsIn(content)) {
      const name = path.at(-1) === 'target' ? undefined : textAt(map, 'name');
      const kind = textAt(map, 'kind') ?? (path.at(-1) === 'sourceRef' ? 'HelmRepository' : '');
      const key = `${kind} ${name}`;
      if (!going.delete(key)) continue;
      // One of Flux's HelmCharts that stays needs its own source.
      for (const [manifest] of candidates.get(key) ?? []) keep(manifest.content);
    }
  };
  for (const manifest of repository.manifests)
    if (!isGone(manifest) && !(patchFiles.has(manifest) && releases.translations.has(manifest))) keep(manifest.content);
  for (const step of steps) if (releases.left.has(step.manifest)) keep(step.content);

  // Git keeps no empty folder, and Flux fails if its path is missing.
  const removed = [...going].flatMap((key) => candidates.get(key) ?? []).map(([manifest]) => manifest);
  const byFolder = groupBy(removed, ({ file }) => posix.dirname(file));
  const all = new Set(removed);
  for (const [folder, manifests] of byFolder) {
    const isEmptied = (file: string): boolean =>
      !!repository.file(file)?.manifests.every((each) => all.has(each) || each.content === undefined);
    const wouldVanish = builds.isBuilt(folder) && [...(repository.folders.get(folder) ?? [])].every(isEmptied);
    if (wouldVanish) changes.create(posix.join(folder, 'kustomization.yaml'), EMPTY_KUSTOMIZATION);
    for (const manifest of manifests) changes.replace(manifest, '');
  }
  return removed.length;
}

const EMPTY_KUSTOMIZATION = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []\n';
