/** Finds the references in a source tree that will miss the hash of a generated name. */
import { keyOf } from '../../../api/key.js';
import type { Path } from '../../../job/validation/field.js';
import type { InputObject } from '../../input/objects.js';
import { findingAt, type Finding } from '../findings.js';
import type { Manifest } from '../manifests.js';
import { configuredFields } from './configured.js';
import { at, entriesOf, textAt } from './kustomization.js';
import type { SourceTree, TreeNode } from './tree.js';
import { ADD_COMPONENT, RENAME, usesIn } from './uses.js';

/** How many of the nearest kustomizations above a manifest or a generator are searched. It keeps the time linear. */
const MAX_BUILDS = 64;

interface Generator {
  kind: string;
  name: string;
  namespace?: string;
  isHashed: boolean;
  node: TreeNode;
  object: InputObject;
  path: Path;
}

export function unfollowedGenerators(tree: SourceTree, manifests: Manifest[]): Finding[] {
  const generators = tree.nodes.flatMap(generatorsOf);
  const names = new Set(generators.flatMap(({ name, isHashed }) => (isHashed ? name : [])));
  const uses = names.size > 0 ? manifests.flatMap(usesIn).filter(({ name }) => names.has(name)) : [];
  if (uses.length === 0) return [];
  const inBuild = generatorsByBuild(generators.filter(({ name }) => names.has(name)));
  const { isLacking, isPresent } = configuredFields(tree);
  const placeOf = ({ object, path }: Generator): string => `${object.file}:${object.lineOf(path)}`;

  return uses.flatMap(({ manifest, field, path, name, twin }) => {
    const builds = buildsOf(tree.file(manifest.file), textAt(manifest.content, 'metadata', 'namespace'));
    for (const [build, namespace] of builds) {
      const find = (kind: string): Generator | undefined =>
        inBuild.get(build)?.get(`${kind} ${keyOf({ namespace, name })}`);
      const [own, other] = [find(field.kind), twin && find(twin.kind)];
      if (own?.isHashed && isLacking(build, field)) {
        const cause = `the generator at ${placeOf(own)} adds a hash to the name of ${field.kind} ${name}, and no nameReference configuration adds it here`;
        return findingAt(manifest, 'error', path, `${cause}. ${ADD_COMPONENT}`);
      }
      // Kustomize rewrites the names of ConfigMaps first.
      const isFirst = field.kind === 'ConfigMap' && own?.isHashed;
      if (twin && other?.isHashed && !isFirst && isPresent(build, twin)) {
        const cause = `${field.kind} ${name} would get the hash of the ${twin.kind} that is generated at ${placeOf(other)}`;
        return findingAt(manifest, 'error', path, `${cause}. ${RENAME}`);
      }
      if (own) break;
    }
    return [];
  });
}

function generatorsOf(node: TreeNode): Generator[] {
  const object = node.kustomization;
  if (!object) return [];
  return entriesOf(object.content, ['configMapGenerator', 'secretGenerator']).flatMap(({ path, value }) => {
    const name = textAt(value, 'name');
    // One that merges or replaces changes the object of another generator.
    if (!name || (textAt(value, 'behavior') ?? 'create') !== 'create') return [];
    const options = [at(object.content, 'generatorOptions'), at(value, 'options')];
    const isHashed = !options.some((each) => at(each, 'disableNameSuffixHash') === true);
    const kind = path[0] === 'secretGenerator' ? 'Secret' : 'ConfigMap';
    return { kind, name, namespace: textAt(value, 'namespace'), isHashed, node, object, path };
  });
}

function generatorsByBuild(generators: Generator[]): Map<TreeNode, Map<string, Generator>> {
  const inBuild = new Map<TreeNode, Map<string, Generator>>();
  for (const generator of generators) {
    const { kind, name } = generator;
    for (const [build, namespace] of buildsOf(generator.node, generator.namespace)) {
      const known = inBuild.get(build) ?? new Map<string, Generator>();
      inBuild.set(build, known.set(`${kind} ${keyOf({ namespace, name })}`, generator));
    }
  }
  return inBuild;
}

/** The node and those that include it, nearest first, each with the namespace that an object of the node has there. */
function buildsOf(start: TreeNode | undefined, written = 'default'): Map<TreeNode, string> {
  const namespaceIn = ({ kustomization }: TreeNode, below: string): string =>
    textAt(kustomization?.content, 'namespace') ?? textAt(kustomization?.content, 'spec', 'targetNamespace') ?? below;
  const builds = new Map(start ? [[start, namespaceIn(start, written)]] : []);
  for (const [node, namespace] of builds) {
    for (const parent of node.includedBy.slice(0, MAX_BUILDS - builds.size))
      if (!builds.has(parent)) builds.set(parent, namespaceIn(parent, namespace));
  }
  return builds;
}
