/**
 * Follows HelmReleases and their sources through Kustomize's builds. Kustomize itself would give only the result, and
 * a migration has to know which patch made which change.
 */
import { posix } from 'node:path';
import { DEFAULT_ACCOUNT } from '../../../api/names.js';
import { isMap, type Content } from '../../input/objects.js';
import { isPlaceholder } from '../handover.js';
import { isFluxKustomization, isRelease, isSource, kindOf, nameOf } from '../kinds.js';
import { listAt, mapAt, textAt, type Manifest } from '../repository/manifest.js';
import { RESOURCE_LISTS, type Repository } from '../repository/repository.js';
import { merged } from './merge.js';
import { applyPatches, patchesAt, update, type Build, type Patch, type Resource, type Site } from './patches.js';

export class Builds {
  /** Each build comes after those that it includes. */
  readonly all: Build[] = [];
  /** Every kustomization and component, with its folder. */
  readonly kustomizations = new Map<Manifest, string>();
  /** The kustomizations and components that have a part in each build, without those of included builds. */
  readonly parts = new Map<Build, Manifest[]>();
  readonly #repository: Repository;
  readonly #byFolder = new Map<string, Build | undefined>();
  readonly #patches = new Map<string, Patch[]>();
  /** The components that are being applied, so that one that includes itself ends. */
  readonly #open = new Set<Manifest>();
  readonly #isLeftOut: (manifest: Manifest) => boolean;

  constructor(repository: Repository, isLeftOut = ({ content }: Manifest): boolean => isPlaceholder(content)) {
    this.#isLeftOut = isLeftOut;
    this.#repository = repository;
    for (const folder of repository.folders.keys()) {
      const kustomization = this.#kustomizationIn(folder);
      if (!kustomization) continue;
      this.kustomizations.set(kustomization, folder);
      if (kindOf(kustomization.content) === 'Component') this.#listsOf(kustomization, folder);
      else this.of(folder);
    }
  }

  get patches(): Patch[] {
    return [...this.#patches.values()].flat();
  }

  /** Whether a kustomization or Flux builds the folder itself. */
  isBuilt(folder: string): boolean {
    return this.#byFolder.has(folder);
  }

  /** Builds a folder. Without a kustomization, it takes in all that is below it, as Flux does. */
  of(folder: string): Build | undefined {
    if (this.#byFolder.has(folder)) return this.#byFolder.get(folder);
    // A kustomization that includes itself finds nothing there.
    this.#byFolder.set(folder, undefined);
    const kustomization = this.#kustomizationIn(folder);
    const site = kustomization && { manifest: kustomization, path: ['patches'] };
    const build: Build = { folder, kustomization, site, includes: [], steps: [] };
    const resources: Resource[] = [];
    if (kustomization) this.#kustomize(build, resources, kustomization, folder);
    else for (const path of this.#entriesBelow(folder)) this.#include(build, resources, path);
    this.#byFolder.set(folder, this.#finish(build, resources));
    return build;
  }

  /** Applies what a Flux Kustomization adds to the output of other builds. `spec` has its fields. */
  onTopOf(includes: Build[], site: Site, spec: Content): Build {
    const folder = (includes.length === 1 && includes[0]?.folder) || '.';
    const build: Build = { folder, site, includes, steps: [] };
    const resources = includes.flatMap(outputOf);
    this.#addComponents(build, resources, spec, folder);
    applyPatches(this.patchesAt(site, listAt(spec, 'patches'), folder), resources);
    for (const resource of resources) Object.assign(resource, { patched: resource.content });
    transform(resources, { namespace: spec.targetNamespace });
    return this.#finish(build, resources);
  }

  /** Makes a build of the documents that are in no other. */
  ofManifests(folder: string, manifests: Manifest[]): Build {
    return this.#finish({ folder, includes: [], steps: [] }, this.#resourcesOf(manifests));
  }

  patchesAt(site: Site, items: unknown[], folder: string): Patch[] {
    const key = JSON.stringify([site.manifest.file, site.manifest.line, site.path]);
    if (!this.#patches.has(key)) this.#patches.set(key, patchesAt(this.#repository, folder, site, items));
    return this.#patches.get(key) ?? [];
  }

  #kustomize(build: Build, resources: Resource[], kustomization: Manifest, folder: string): void {
    const { content } = kustomization;
    const parts = this.parts.get(build) ?? [];
    this.parts.set(build, [...parts, kustomization]);
    for (const entry of RESOURCE_LISTS.flatMap((key) => listAt(content, key)))
      this.#include(build, resources, this.#repository.resolve(folder, String(entry)));
    this.#addComponents(build, resources, content, folder);
    const [merges = [], patches = [], operations = []] = this.#listsOf(kustomization, folder);
    applyPatches([...merges, ...patches], resources);
    for (const resource of resources) Object.assign(resource, { patched: resource.content });
    transform(resources, content);
    if (operations.length > 0) applyPatches(operations, resources);
  }

  #listsOf(manifest: Manifest, folder: string): Patch[][] {
    return ['patchesStrategicMerge', 'patches', 'patchesJson6902'].map((key) =>
      this.patchesAt({ manifest, path: [key] }, listAt(manifest.content, key), folder),
    );
  }

  #addComponents(build: Build, resources: Resource[], content: unknown, folder: string): void {
    for (const entry of listAt(content, 'components')) {
      const path = this.#repository.resolve(folder, String(entry));
      const component = path && this.#kustomizationIn(path);
      if (!path || !component || this.#open.has(component)) continue;
      this.#open.add(component);
      this.#kustomize(build, resources, component, path);
      this.#open.delete(component);
    }
  }

  #include(build: Build, resources: Resource[], path: string | undefined): void {
    if (!path) return;
    const included = this.#repository.folders.has(path) && this.#kustomizationIn(path) && this.of(path);
    if (included) build.includes.push(included);
    const added = included ? outputOf(included) : this.#resourcesOf(this.#repository.file(path)?.manifests ?? []);
    for (const resource of added) resources.push(resource);
  }

  #resourcesOf(manifests: Manifest[]): Resource[] {
    return manifests.filter((manifest) => !this.#isLeftOut(manifest)).flatMap(resourceOf);
  }

  #entriesBelow(folder: string): string[] {
    return [...(this.#repository.folders.get(folder) ?? [])].flatMap((path) => {
      if (this.#repository.folders.has(path)) return this.#kustomizationIn(path) ? path : this.#entriesBelow(path);
      return (/\.ya?ml$/.test(posix.basename(path)) && this.#repository.resolve('.', path)) || [];
    });
  }

  #kustomizationIn(folder: string): Manifest | undefined {
    const file = this.#repository.kustomizationIn(folder);
    return file ? this.#repository.read(file).find(({ content }) => isMap(content)) : undefined;
  }

  #finish(build: Build, resources: Resource[]): Build {
    build.steps = resources.map((resource) => ({ patched: resource.content, ...resource, build }));
    this.all.push(build);
    return build;
  }
}

export function isAccount(content: unknown): boolean {
  return kindOf(content) === 'ServiceAccount' && nameOf(content) === DEFAULT_ACCOUNT;
}

function resourceOf(manifest: Manifest): Resource[] {
  const { content } = manifest;
  const isFollowed = [isRelease, isSource, isFluxKustomization, isAccount].some((is) => is(content));
  if (!isMap(content) || !isFollowed) return [];
  const resource: Resource = { manifest, content, names: [], namespaces: [], hits: [] };
  update(resource, content);
  return [resource];
}

function outputOf(build: Build): Resource[] {
  return build.steps
    .filter(({ isDeleted }) => !isDeleted)
    .map((step) => {
      const { manifest, content, names, namespaces } = step;
      return { manifest, content, names, namespaces, hits: [], previous: step };
    });
}

/** Applies the transformers that change what a later patch selects. */
function transform(resources: Resource[], kustomization: unknown): void {
  const [namespace, prefix = '', suffix = ''] = ['namespace', 'namePrefix', 'nameSuffix'].map((key) =>
    textAt(kustomization, key),
  );
  const pairs = listAt(kustomization, 'labels').map((each) => mapAt(each, 'pairs'));
  const labels = Object.assign({}, mapAt(kustomization, 'commonLabels'), ...pairs) as Content;
  const maps = Object.entries({ labels, annotations: mapAt(kustomization, 'commonAnnotations') });
  const added = Object.fromEntries(maps.filter(([, map]) => Object.keys(map).length > 0));
  if (!namespace && !prefix && !suffix && Object.keys(added).length === 0) return;
  for (const resource of resources) {
    const metadata = { name: prefix + nameOf(resource.content) + suffix, ...(namespace && { namespace }), ...added };
    update(resource, merged(resource.content, { metadata }) as Content);
  }
}
