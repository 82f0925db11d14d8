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
import { nodeFrom } from '../repository/edit.js';
import { listAt, textAt, type Manifest } from '../repository/manifest.js';
import type { Repository } from '../repository/repository.js';

/** The fields of a HelmChart that take the place of a source's references to Secrets. */
const FROM_SOURCES: Record<string, RegExp> = {
  'spec/secretRef/name': /^spec\/(authSecret|dockerRegistrySecret)\//,
  'spec/verify/secretRef/name': /^spec\/verify\//,
};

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
    if (!/HelmRelease|nameReference/.test(manifest.text) || isSource(manifest.content)) continue;
    if (isRelease(manifest.content)) {
      checkDependencies(
        manifest,
        releases.migrated.has(manifest) ? left : releases.left.has(manifest) ? migrated : new Set(),
        changes,
      );
      continue;
    }
    const editItem = (path: Path, replace: (item: YAMLMap) => Node[]): void => {
      const refusal = repository.whyNotWritable(manifest.file);
      if (refusal && !path.includes('healthChecks')) return;
      if (refusal) return changes.lose(manifest, `it refers to a HelmRelease, but ${refusal}`);
      changes.edit(manifest, {
        path: path.slice(0, -1),
        replace: (item, index) => (index === path.at(-1) ? replace(item as YAMLMap) : [item]),
      });
    };
    for (const { map, path } of mapsIn(manifest.content)) {
      const [name, key] = [textAt(map, 'name'), path.findLast((step) => typeof step === 'string')];
      const sourcePaths =
        key === 'fieldSpecs' && /Repository$/.test(String(map.kind)) && FROM_SOURCES[String(map.path)];
      if (sourcePaths) editItem(path, (item) => [item, ...fieldSpecsAt(sourcePaths)]);
      if (map.kind !== 'HelmRelease' || key === 'target' || key === 'patch' || key === 'patches') continue;
      // A HelmChart has no reference to a source or to a cluster.
      if (key === 'fieldSpecs' && /^\/?spec\/(chart|kubeConfig)/.test(String(map.path))) continue;
      const isForAll = !name || name === '*';
      if (!isForAll && !migrated.has(name)) continue;
      const isStillNeeded = isForAll ? left.size > 0 : left.has(name);
      const swap = (item: YAMLMap, inner?: string): Node[] => {
        const copy = item.clone() as YAMLMap;
        retarget((inner ? copy.get(inner, true) : copy) as YAMLMap, map, key === 'healthChecks');
        return isStillNeeded && key !== 'source' ? [item, copy] : [copy];
      };
      if (key === 'healthChecks' && isStillNeeded)
        changes.lose(manifest, `only some releases named ${name} are HelmCharts now, so check this health check`);
      else if (key === 'healthChecks' || key === 'nameReference' || key === 'reject')
        editItem(path, (item) => swap(item));
      else if (key === 'fieldSpecs' && isPortablePath(String(map.path))) editItem(path, (item) => swap(item));
      else if ((key === 'select' || key === 'source') && typeof path.at(-2) === 'number')
        editItem(path.slice(0, -1), (item) => swap(item, key));
      else if (repository.isInPath(manifest.file)) reportLeftover(manifest, String(key), changes);
    }
  }
}

function reportLeftover(manifest: Manifest, key: string, changes: Changes): void {
  if (key === 'eventSources')
    changes.lose(manifest, "Flux's alerts do not cover HelmCharts, so set up this controller's notifications");
  else if (['fieldSpecs', 'source', 'resources', 'healthCheckExprs', 'dependsOn', 'value'].includes(key))
    changes.lose(manifest, `${key} still refers to a HelmRelease`);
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
