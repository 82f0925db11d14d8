/** Lists the patches and health checks that target a HelmRelease. */
import { readYaml } from '../../../api/syntax/yaml.js';
import type { Path } from '../../../job/validation/field.js';
import { documentsIn } from '../../input/files.js';
import type { InputObject } from '../../input/objects.js';
import {
  at,
  entriesOf,
  isFluxKustomization,
  isHelmRelease,
  PATCH_LISTS,
  patchFileOf,
  textAt,
  type Entry,
} from './kustomization.js';
import type { SourceTree, TreeNode } from './tree.js';

export interface ReleaseTarget {
  use: 'patch' | 'health check';
  /** Where it is written. */
  object: InputObject;
  path: Path;
  /** The node whose build it acts on. A patch that is handed on to other Flux Kustomizations has none. */
  node?: TreeNode;
  /** In a patch's `target`, these are regular expressions. */
  name?: string;
  namespace?: string;
}

type Found = Pick<ReleaseTarget, 'name' | 'namespace'> & { isHandedOn?: boolean };

export function releaseTargets(tree: SourceTree): ReleaseTarget[] {
  return tree.nodes.flatMap((node) => {
    const object = node.kustomization;
    if (!object) return [];
    const root = isFluxKustomization(object.content) ? ['spec'] : [];
    const holder = at(object.content, ...root);
    const checks = entriesOf(holder, ['healthChecks'], root).flatMap(({ path, value }): ReleaseTarget[] =>
      selectsReleases(value) ? [{ use: 'health check', object, path, node, ...identityOf(value) }] : [],
    );
    const patches = entriesOf(holder, PATCH_LISTS, root).flatMap((entry) => targetsOf(entry, object, node, tree));
    return [...patches, ...checks];
  });
}

function targetsOf(entry: Entry, object: InputObject, node: TreeNode, tree: SourceTree): ReleaseTarget[] {
  const placed = (where: InputObject, path: Path, { isHandedOn, ...identity }: Found): ReleaseTarget => ({
    use: 'patch',
    object: where,
    path,
    node: isHandedOn ? undefined : node,
    ...identity,
  });
  const [file, target] = [patchFileOf(object, entry), at(entry.value, 'target')];
  if (selectsReleases(target)) return [placed(object, [...entry.path, 'target'], identityOf(target))];
  if (!file) return foundInline(entry.value).map((found) => placed(object, entry.path, found));
  return (tree.file(file)?.objects ?? []).flatMap((patch) =>
    foundInBody(patch.content, target).map((found) => placed(patch, ['kind'], found)),
  );
}

function foundInline(entry: unknown): Found[] {
  const text = textAt(entry) ?? textAt(entry, 'patch');
  // Flux's `patchesStrategicMerge` holds objects, where Kustomize's holds text.
  const bodies = text === undefined ? [entry] : text.includes('HelmRelease') ? parsed(text) : [];
  return bodies.flatMap((body) => foundInBody(body, at(entry, 'target')));
}

function foundInBody(body: unknown, target: unknown): Found[] {
  // A target overrides the kind and the name in the patch.
  if (isHelmRelease(body)) return at(target, 'kind') ? [] : [identityOf(target ?? at(body, 'metadata'))];
  if (!isFluxKustomization(body)) return [];
  return entriesOf(at(body, 'spec'), PATCH_LISTS).flatMap(({ value }) =>
    selectsReleases(at(value, 'target')) ? { ...identityOf(at(value, 'target')), isHandedOn: true } : [],
  );
}

/** A patch that is not YAML is left to Kustomize to report. */
function parsed(text: string): unknown[] {
  try {
    return documentsIn('', text).map((document) => readYaml(document.text));
  } catch {
    return [];
  }
}

function selectsReleases(selector: unknown): boolean {
  const group = textAt(selector, 'group') ?? textAt(selector, 'apiVersion');
  return at(selector, 'kind') === 'HelmRelease' && (!group || group.startsWith('helm.toolkit.fluxcd.io'));
}

function identityOf(holder: unknown): Found {
  return { name: textAt(holder, 'name'), namespace: textAt(holder, 'namespace') };
}
