/** Adds the builds that Flux makes: those of its Kustomizations, and those of the files that nothing else lists. */
import { posix } from 'node:path';
import { groupBy } from '../collections.js';
import { isFluxKustomization, isRelease, isSource, sourceRefIn } from '../kinds.js';
import { listAt, mapAt, textAt, type Manifest } from '../repository/manifest.js';
import type { Repository } from '../repository/repository.js';
import type { Builds } from './builds.js';
import type { Build, Site, Step } from './patches.js';
import { escaped } from './selector.js';
import { mapsIn } from './walk.js';

export interface Applied {
  /** The builds that no kustomization or folder includes. */
  roots: Build[];
  /** The Flux Kustomizations that apply each build. */
  appliers: Map<Build, Step[]>;
  /** The patches of HelmReleases that no kustomization lists. */
  unlisted: Set<Manifest>;
}

export function addFluxBuilds(repository: Repository, builds: Builds): Applied {
  const foldersAt = folderFinder(repository);
  const buildsOf = ({ content }: Pick<Manifest, 'content'>): Build[] =>
    foldersAt(content).flatMap((folder) => builds.of(folder) ?? []);
  const patchFiles = new Set(builds.patches.flatMap(({ documents }) => documents));
  for (const manifest of repository.manifests.filter(({ content }) => isFluxKustomization(content))) buildsOf(manifest);

  // The Flux Operator makes the first Kustomization itself.
  for (const { content } of repository.manifests) {
    const path = textAt(content, 'spec.sync.path') ?? textAt(content, 'spec.values.instance.sync.path');
    if (path) buildsOf({ content: { spec: { path, sourceRef: { name: 'flux-system' } } } });
  }

  const listed = new Set(builds.all.flatMap(({ steps }) => steps.map(({ manifest }) => manifest)));
  const loose = repository.manifests.filter((manifest) => !listed.has(manifest) && !patchFiles.has(manifest));
  const unlisted = new Set(loose.filter(({ content }) => isRelease(content) && !sourceRefIn(content)));
  const whole = loose.filter((manifest) => !unlisted.has(manifest));
  for (const [folder, manifests] of groupBy(whole, ({ file }) => posix.dirname(file)))
    builds.ofManifests(folder, manifests);
  const included = new Set(builds.all.flatMap(({ includes }) => includes));
  const roots = builds.all.filter((build) => !included.has(build));

  const kustomizations = roots.flatMap(({ steps }) => steps).filter(({ content }) => isFluxKustomization(content));
  const links = kustomizations.flatMap((step) => buildsOf(step).map((build) => ({ step, build })));
  const byBuild = groupBy(links, ({ build }) => build);
  const byManifest = groupBy(links, ({ step }) => step.manifest);

  for (const manifest of repository.manifests) {
    if (isRelease(manifest.content) || isSource(manifest.content)) continue;
    const own = [...new Set(byManifest.get(manifest)?.map(({ build }) => build))];
    for (const { site, spec, isOwn } of specsIn(manifest, builds.kustomizations.has(manifest))) {
      if (isOwn && own.length > 0) own.forEach((build) => builds.onTopOf([build], site, spec));
      // A list that is patched into other Kustomizations, or whose path is unknown, may reach any release.
      else if (/HelmRelease|Helm\.|Repository|handed-over/.test(JSON.stringify(spec.patches ?? '')))
        builds.onTopOf(roots, { ...site, mayBeForeign: isOwn && !patchFiles.has(manifest) }, { patches: spec.patches });
    }
  }
  return {
    roots,
    unlisted,
    appliers: new Map([...byBuild].map(([build, each]) => [build, each.map(({ step }) => step)])),
  };
}

/** Finds the specs of Flux Kustomizations in a document, including those in its patches. */
function specsIn(
  manifest: Manifest,
  isKustomization: boolean,
): { site: Site; spec: Record<string, unknown>; isOwn: boolean }[] {
  if (!/patches|components/.test(manifest.text)) return [];
  return [...mapsIn(manifest.content)]
    .filter(
      ({ map, path }) =>
        listAt(map, 'patches').length + listAt(map, 'components').length > 0 && (path.length > 0 || !isKustomization),
    )
    .map(({ map, path }) => ({
      site: { manifest, path: [...path, 'patches'] },
      spec: map,
      isOwn: path.join() === 'spec' && isFluxKustomization(manifest.content),
    }));
}

/**
 * Returns a function that finds the folders that a Flux Kustomization may apply. A variable in its path stands for
 * any name. The path of an artifact that was made of part of the repository is found by its end.
 */
function folderFinder(repository: Repository): (kustomization: unknown) => string[] {
  const folders = [...repository.folders.keys()];
  const found = new Map<string, string[]>();
  const search = (path: string): string[] => {
    const exact = repository.resolve('.', path);
    if (exact) return repository.folders.has(exact) ? [exact] : [];
    const pattern = path
      .split(/\$\{[^}]*\}/)
      .map(escaped)
      .join('.+');
    const [whole, end] = [new RegExp(`^${pattern}$`), new RegExp(`/${pattern}$`)];
    const matching = folders.filter((folder) => whole.test(folder));
    const candidates = matching.length > 0 ? matching : folders.filter((folder) => end.test(folder));
    return candidates.filter((folder) => candidates.length === 1 || repository.kustomizationIn(folder));
  };
  return (kustomization) => {
    const spec = mapAt(kustomization, 'spec');
    const path = posix.join('.', textAt(spec, 'path') ?? '.').replace(/\/$/, '');
    // Every source has a top folder, so that path alone does not show that this repository is meant.
    if (path === '.' && (textAt(spec, 'sourceRef.name') !== 'flux-system' || !('path' in spec))) return [];
    if (!found.has(path)) found.set(path, search(path));
    return found.get(path) ?? [];
  };
}
