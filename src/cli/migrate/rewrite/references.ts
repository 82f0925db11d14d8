/** Points what else names a HelmRelease at its HelmChart: health checks, generated names and replacements. */
import type { Node, YAMLMap } from 'yaml';
import { API_VERSION, GROUP } from '../../../api/names.js';
import { REFERENCE_FIELDS } from '../../../api/references.js';
import type { Path } from '../../../job/validation/field.js';
import type { Content } from '../../input/objects.js';
import { toYaml } from '../../output/yaml.js';
import { isRelease, isSource, nameOf } from '../kinds.js';
import { mapsIn } from '../kustomize/walk.js';
import type { Releases } from '../releases.js';
import type { Changes } from '../repository/changes.js';
import { nodeFrom, type ListEdit } from '../repository/edit.js';
import { listAt, textAt, type Manifest } from '../repository/manifest.js';
import type { Repository } from '../repository/repository.js';

/** The fields of a HelmChart that take the place of a source's references to Secrets. */
const FROM_SOURCES: Record<string, RegExp> = {
  'spec/secretRef/name': /^spec\/(authSecret|dockerRegistrySecret)\//,
  'spec/verify/secretRef/name': /^spec\/verify\//,
};

interface Reference {
  map: Content;
  path: Path;
  /** The nearest key above the map. */
  key: string;
}

/** Whether a field has the same path and meaning in a HelmChart. The keys may be joined by dots or by slashes. */
export function isPortablePath(path: string): boolean {
  const slashed = path
    .replace(/^\//, '')
    .replace(/\.(\d+|\*|\[[^\]]*\])/g, '')
    .replaceAll('.', '/');
  return (
    /^(metadata|spec\/(values|commonMetadata|postRenderers))\//.test(slashed) ||
    REFERENCE_FIELDS.some((field) => field.path.join('/') === slashed)
  );
}

export function rewriteReferences(repository: Repository, releases: Releases, changes: Changes): void {
  const namesOf = (steps: { names: string[] }[]): string[] => steps.flatMap(({ names }) => names);
  const migrated = new Set([...releases.migrated.values()].flatMap(({ steps }) => namesOf(steps)));
  const left = new Set([...releases.left.keys()].map(({ content }) => nameOf(content)));

  for (const manifest of repository.manifests) {
    if (releases.migrated.has(manifest)) checkDependencies(manifest, left, changes);
    else if (releases.left.has(manifest)) checkDependencies(manifest, migrated, changes);
    if (isRelease(manifest.content) || isSource(manifest.content) || !/HelmRelease|nameReference/.test(manifest.text))
      continue;
    const refusal = repository.whyNotWritable(manifest.file);
    for (const { map, path } of mapsIn(manifest.content)) {
      const reference = { map, path, key: String(path.findLast((step) => typeof step === 'string')) };
      const edit = editFor(reference, { migrated, left });
      if (typeof edit === 'string' && repository.isInPath(manifest.file)) changes.lose(manifest, edit);
      if (typeof edit !== 'object') continue;
      if (!refusal) changes.edit(manifest, edit);
      else if (reference.key === 'healthChecks') changes.lose(manifest, `it checks a HelmRelease, but ${refusal}`);
    }
  }
}

/** Returns the edit that a map needs, or a sentence if it needs one that cannot be made. */
function editFor(
  reference: Reference,
  { migrated, left }: Record<'migrated' | 'left', Set<string>>,
): ListEdit | string | undefined {
  const { map, path, key } = reference;
  const sourcePaths = key === 'fieldSpecs' && /Repository$/.test(String(map.kind)) && FROM_SOURCES[String(map.path)];
  if (sourcePaths) return itemEdit(path, (item) => [item, ...fieldSpecsAt(sourcePaths)]);
  const name = textAt(map, 'name') ?? '*';
  if (map.kind !== 'HelmRelease' || (name !== '*' && !migrated.has(name))) return undefined;
  const isStillNeeded = name === '*' ? left.size > 0 : left.has(name);
  if (key === 'healthChecks' && isStillNeeded)
    return `only some releases named ${name} are HelmCharts now, so check this health check`;
  return retargeting(reference, isStillNeeded) ?? whyLeftOver(reference);
}

function retargeting({ map, path, key }: Reference, isStillNeeded: boolean): ListEdit | undefined {
  const isItem =
    ['healthChecks', 'nameReference', 'reject'].includes(key) ||
    (key === 'fieldSpecs' && isPortablePath(String(map.path)));
  const isInItem = ['select', 'source'].includes(key) && typeof path.at(-2) === 'number';
  if (!isItem && !isInItem) return undefined;
  return itemEdit(isItem ? path : path.slice(0, -1), (item) => {
    const copy = item.clone() as YAMLMap;
    retarget((isItem ? copy : copy.get(key, true)) as YAMLMap, map, key === 'healthChecks');
    return isStillNeeded && key !== 'source' ? [item, copy] : [copy];
  });
}

function itemEdit(path: Path, replace: (item: YAMLMap) => Node[]): ListEdit {
  return {
    path: path.slice(0, -1),
    replace: (item, index) => (index === path.at(-1) ? replace(item as YAMLMap) : [item]),
  };
}

function whyLeftOver({ map, key }: Reference): string | undefined {
  if (key === 'eventSources') return "Flux's alerts do not cover HelmCharts, so set up this controller's notifications";
  // A HelmChart has no reference to a source or to a cluster, so nothing is lost with those.
  if (key === 'fieldSpecs' && /^\/?spec\/(chart|kubeConfig)/.test(String(map.path))) return undefined;
  const isReference = ['fieldSpecs', 'source', 'resources', 'healthCheckExprs', 'dependsOn', 'value'].includes(key);
  return isReference && !map.spec ? `${key} still refers to a HelmRelease` : undefined;
}

/** Neither controller can wait for a release of the other. */
function checkDependencies(release: Manifest, others: Set<string>, changes: Changes): void {
  for (const name of listAt(release.content, 'spec.dependsOn').flatMap((each) => textAt(each, 'name') ?? []))
    if (others.has(name))
      changes.lose(
        release,
        `it depends on ${name}, but only one of the two is a HelmChart now, so remove that dependency`,
      );
}

function retarget(reference: YAMLMap, original: Content, needsApiVersion: boolean): void {
  reference.set('kind', 'HelmChart');
  if (needsApiVersion) reference.set('apiVersion', API_VERSION);
  else reference.set('group', GROUP);
  if (original.version) reference.set('version', 'v1');
}

function fieldSpecsAt(pattern: RegExp): Node[] {
  const paths = REFERENCE_FIELDS.filter(({ kind }) => kind === 'Secret').map(({ path }) => path.join('/'));
  const specs = paths.filter((path) => pattern.test(path)).map((path) => ({ group: GROUP, kind: 'HelmChart', path }));
  return specs.map((spec) => nodeFrom(toYaml(spec)));
}
