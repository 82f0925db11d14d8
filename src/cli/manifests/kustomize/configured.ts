/** Says which of our reference fields a build has a `nameReference` configuration for. */
import { GROUP } from '../../../api/names.js';
import type { ReferenceField } from '../../../api/references.js';
import { at, besides, entriesOf, textAt } from './kustomization.js';
import type { SourceTree, TreeNode } from './tree.js';
import { GENERATED_FIELDS } from './uses.js';

const ALL = 2 ** GENERATED_FIELDS.length - 1;

export interface Configured {
  /** Whether some build that includes the node has no configuration for the field. */
  isLacking: (node: TreeNode, field: ReferenceField) => boolean;
  /** Whether some build that includes the node has one. */
  isPresent: (node: TreeNode, field: ReferenceField) => boolean;
}

/** Kustomize merges the configurations of a whole build, and rewrites names only at its top. */
export function configuredFields(tree: SourceTree): Configured {
  const ofTopBuilds = (
    own: (node: TreeNode) => number,
    toFlags: (below: number) => number,
  ): Configured['isLacking'] => {
    const below = tree.spread(own, (node) => node.includedBy);
    const flags = tree.spread(
      (node) => (node.kustomization && node.includedBy.length === 0 ? toFlags(below.get(node) ?? 0) : 0),
      (node) => node.includes,
    );
    return (node, field) => ((flags.get(node) ?? 0) & flagOf(field)) !== 0;
  };
  return {
    isLacking: ofTopBuilds(
      (node) => (mayBeConfiguredOutside(node) ? ALL : configuredIn(node)),
      (below) => ALL & ~below,
    ),
    isPresent: ofTopBuilds(configuredIn, (below) => below),
  };
}

function flagOf(field: ReferenceField): number {
  return 1 << GENERATED_FIELDS.indexOf(field);
}

/** A base, a component or a configuration that the input lacks may hold it, but a file of resources cannot. */
function mayBeConfiguredOutside({ kustomization, outside }: TreeNode): boolean {
  if (!kustomization || outside.length === 0) return false;
  const entries = entriesOf(kustomization.content, ['configurations']);
  const configurations = new Set(entries.map(({ value }) => besides(kustomization, String(value))));
  return outside.some((path) => configurations.has(path) || !/\.(ya?ml|json)$/.test(path));
}

function configuredIn({ objects }: TreeNode): number {
  const entries = objects.flatMap(({ content }) => entriesOf(content, ['nameReference']));
  const fields = entries.flatMap(({ value }) =>
    entriesOf(value, ['fieldSpecs']).flatMap((spec) =>
      GENERATED_FIELDS.filter((field) => field.kind === at(value, 'kind') && covers(spec.value, field)),
    ),
  );
  return fields.reduce((flags, field) => flags | flagOf(field), 0);
}

function covers(fieldSpec: unknown, { referrer, path }: ReferenceField): boolean {
  const written = textAt(fieldSpec, 'path')?.replace(/^\/|\[\]/g, '');
  const allows = (key: string, value: string): boolean => (textAt(fieldSpec, key) ?? value) === value;
  // A path may also end at the map that has the name.
  const isPath = [written, `${written}/name`].includes(path.join('/'));
  return isPath && allows('group', GROUP) && allows('version', 'v1') && allows('kind', referrer);
}
