/** Reads the lists of patches in a kustomization, and applies them to the objects that a migration follows. */
import type { Path } from '../../../job/validation/field.js';
import { isMap, type Content } from '../../input/objects.js';
import { groupBy } from '../collections.js';
import { groupOf, isRelease, kindOf, nameOf, namespaceOf } from '../kinds.js';
import { manifestsIn, mapAt, textAt, type Manifest } from '../repository/manifest.js';
import type { Repository } from '../repository/repository.js';
import { isDeletion, merged, withOperations, withoutEmptyKeys } from './merge.js';
import { escaped, isLiteral, selects, type Selectable } from './selector.js';

/** A list in a document, which may lie inside one of its inline patches. */
export interface Site {
  manifest: Manifest;
  path: Path;
  /** Whether its patches may also be for the releases of another repository. */
  mayBeForeign?: boolean;
}

/** An item of a list of patches. */
export interface Patch {
  site: Site;
  index: number;
  target?: Content;
  /** The file that holds the patch, unless it is inline. */
  file?: string;
  documents: Manifest[];
  /** Whether its options let a strategic merge change the name or the kind. */
  mayRename: boolean;
}

/** An object at some point of a build. */
export interface Resource extends Selectable {
  manifest: Manifest;
  /** The patches that the current kustomization has applied to it. */
  hits: Hit[];
  /** What the kustomization that it came from made of it. */
  previous?: Step;
  isDeleted?: boolean;
}

export interface Hit {
  patch: Patch;
  document: Manifest;
  before: Content;
  /** It is absent if the patch fails. */
  after?: Content;
}

/** What one kustomization makes of one object. */
export interface Step extends Resource {
  build: Build;
  /** The object once `patches` have been applied, which is what one more patch would have to select. */
  patched: Content;
}

/** The output of a kustomization, of a Flux Kustomization, or of a folder for which Flux generates one. */
export interface Build {
  folder: string;
  /** The list that a patch can be added to. */
  site?: Site;
  kustomization?: Manifest;
  /** The builds whose output this one takes in. */
  includes: Build[];
  steps: Step[];
}

export function patchesAt(repository: Repository, folder: string, site: Site, items: unknown[]): Patch[] {
  return items.map((item, index) => {
    const isInline = typeof item === 'string' && item.includes('\n');
    const path = typeof item === 'string' && !isInline ? item : textAt(item, 'path');
    const file = path && repository.resolve(folder, path);
    const inline = manifestsIn(site.manifest.file, isInline ? item : (textAt(item, 'patch') ?? ''));
    const target = isMap(item) && isMap(item.target) ? item.target : undefined;
    const mayRename = Object.values(mapAt(item, 'options')).includes(true);
    return { site, index, target, file, mayRename, documents: file ? repository.read(file) : inline };
  });
}

export function applyPatches(patches: Patch[], resources: Resource[]): void {
  const index = (): Map<string, { resource: Resource }[]> =>
    groupBy(
      resources.flatMap((resource) => resource.names.map((name) => ({ name, resource }))),
      ({ name }) => name,
    );
  let byName = index();
  for (const patch of patches) {
    for (const document of patch.documents.filter(({ content }) => content !== undefined)) {
      const target = patch.target ?? targetOf(document.content);
      const name = textAt(target, 'name') ?? '';
      const candidates = isLiteral(name) ? (byName.get(name) ?? []).map(({ resource }) => resource) : resources;
      const selected = candidates.filter((resource) => !resource.isDeleted && selects(target, resource));
      const renamed = selected.filter((resource) => {
        const before = resource.content;
        const after = patchedWith(before, document.content);
        resource.hits.push({ patch, document, before, after });
        resource.isDeleted = isDeletion(document.content);
        update(resource, after ?? before);
        return nameOf(resource.content) !== nameOf(before);
      });
      if (renamed.length > 0) byName = index();
    }
  }
}

/** Returns nothing if the patch fails. A strategic merge changes neither an object's kind nor its name. */
export function patchedWith(content: Content, patch: unknown): Content | undefined {
  if (Array.isArray(patch)) return withOperations(content, patch);
  if (!isMap(patch) || isDeletion(patch)) return content;
  const { name, namespace } = mapAt(content, 'metadata');
  const metadata = { ...mapAt(patch, 'metadata'), name, namespace };
  const whole = { ...patch, apiVersion: content.apiVersion, kind: content.kind, metadata };
  return merged(isRelease(content) ? withoutEmptyKeys(content) : content, whole) as Content;
}

export function update(resource: Resource, content: Content): void {
  resource.content = content;
  resource.names = [...new Set([...resource.names, nameOf(content)])];
  resource.namespaces = [...new Set([...resource.namespaces, namespaceOf(content) ?? 'default'])];
}

/** A patch without a target names the one object that it is for. */
export function targetOf(content: unknown): Content {
  const [name, namespace] = [nameOf(content), namespaceOf(content) ?? 'default'].map(escaped);
  return { group: groupOf(content), kind: kindOf(content) || 'none', name, namespace };
}
