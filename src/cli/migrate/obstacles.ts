/** Finds the releases that have to stay with Flux, because their HelmCharts could not be made to match. */
import { isMap } from '../input/objects.js';
import type { Converter } from './converter.js';
import { kindOf, sourceRefIn } from './kinds.js';
import type { Builds } from './kustomize/builds.js';
import type { Build, Step } from './kustomize/patches.js';
import { matches, selects } from './kustomize/selector.js';
import { mapsIn } from './kustomize/walk.js';
import { isPortablePath } from './rewrite/references.js';
import { listAt, mapAt, textAt, valueAt, type Manifest } from './repository/manifest.js';
import type { Repository } from './repository/repository.js';

/** With these annotations, Flux does not apply a change to an object. */
const NOT_UPDATED = {
  'kustomize.toolkit.fluxcd.io/ssa': /^(IfNotPresent|Ignore)$/i,
  'kustomize.toolkit.fluxcd.io/reconcile': /^disabled$/i,
};

export interface Context {
  repository: Repository;
  builds: Builds;
  converter: Converter;
  /** The builds that Flux may apply as they are, in which a release's source must be certain. */
  finals: Set<Build>;
}

/** Throws if something in this step keeps the release from being migrated. */
export function checkStep(step: Step, { repository, builds, converter, finals }: Context): void {
  const { content, manifest, hits, build } = step;
  if (valueAt(manifest.content, 'sops')) throw new Error('it is encrypted with SOPS');
  if (valueAt(content, 'spec.kubeConfig')) throw new Error('it installs into another cluster');
  const annotations = mapAt(content, 'metadata.annotations');
  const frozen = Object.entries(NOT_UPDATED).find(([key, value]) => value.test(String(annotations[key])));
  if (frozen) throw new Error(`its annotation ${frozen[0]} keeps Flux from suspending it`);
  if (!sourceRefIn(manifest.content)) throw new Error('it names no source in its own file');
  const files = [manifest.file, ...hits.flatMap(({ patch }) => [patch.site.manifest.file, patch.file ?? []].flat())];
  const refusal = files.map((file) => repository.whyNotWritable(file)).find(Boolean);
  if (refusal) throw new Error(refusal);
  for (const { patch, document, after } of hits) {
    const where = patch.file ?? patch.site.manifest.file;
    if (!after) throw new Error(`a patch in ${where} cannot be applied to it`);
    if (valueAt(document.content, 'sops')) throw new Error(`a patch in ${where} is encrypted with SOPS`);
    if (patch.mayRename) throw new Error(`a patch in ${where} uses allowNameChange or allowKindChange`);
  }
  const found = converter.sourcesOf(content, step);
  for (const { source, rival } of finals.has(build) ? found : []) {
    if (!rival) continue;
    const [one, other] = [source, rival].map((each) => `${each.manifest.file} as ${each.build.folder} builds it`);
    throw new Error(`its source may be that of ${one}, or that of ${other}`);
  }
  for (const part of builds.parts.get(build) ?? []) {
    const folder = builds.kustomizations.get(part) ?? '.';
    const configurations = listAt(part.content, 'configurations').flatMap(
      (path) => repository.resolve(folder, String(path)) ?? [],
    );
    const fixed = configurations
      .filter((file) => repository.read(file).some(({ text }) => text.includes('HelmRelease')))
      .map((file) => repository.whyNotWritable(file))
      .find(Boolean);
    if (fixed) throw new Error(fixed);
    const what = opaqueChangeIn(
      part,
      step,
      found.map(({ source }) => source),
      (key) => documentsAt(repository, folder, part, key),
    );
    if (what) throw new Error(`${what} in ${part.file} cannot be rewritten for it`);
  }
}

/** Returns the items of a kustomization's list, each of which is a map, a file or inline YAML. */
function documentsAt(repository: Repository, folder: string, kustomization: Manifest, key: string): unknown[] {
  return listAt(kustomization.content, key).flatMap((item) => {
    const path = typeof item === 'string' ? item : textAt(item, 'path');
    const file = path && !path.includes('\n') && repository.resolve(folder, path);
    if (file) return repository.read(file).flatMap(({ content }) => content);
    return typeof item === 'string' ? { patch: item } : item;
  });
}

/** Names a feature of Kustomize that reads or changes a part of the release or of its source that moves. */
function opaqueChangeIn(
  kustomization: Manifest,
  release: Step,
  sources: Step[],
  documentsAt: (key: string) => unknown[],
): string | undefined {
  const reaches = (selector: unknown, paths: unknown[]): boolean => {
    if (!isMap(selector)) return false;
    const isNamed = !!selector.kind && paths.every((path) => isPortablePath(String(path)));
    const isMetadata = paths.every((path) => String(path).startsWith('metadata.'));
    if (selects(selector, release) && !isNamed && !isMetadata) return true;
    return !isMetadata && sources.some((source) => selects(selector, source));
  };
  for (const replacement of documentsAt('replacements')) {
    const source = mapAt(replacement, 'source');
    const targets = listAt(replacement, 'targets');
    const isRead =
      !!source.kind &&
      (reaches(source, [source.fieldPath ?? 'metadata.name']) || sources.some((each) => selects(source, each)));
    if (isRead || targets.some((each) => reaches(valueAt(each, 'select'), listAt(each, 'fieldPaths'))))
      return 'a replacement';
  }
  if (listAt(kustomization.content, 'vars').some((each) => textAt(each, 'objref.kind') === 'HelmRelease'))
    return 'a variable';
  const kinds = [release, ...sources].map(({ content }) => kindOf(content));
  for (const { map, path } of mapsIn(documentsAt('transformers'))) {
    const kind = path.length > 1 && textAt(map, 'kind');
    if (kind && kinds.some((each) => matches(kind, each))) return 'a transformer';
  }
  return undefined;
}
