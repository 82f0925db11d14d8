/**
 * Finds what a build's HelmCharts still lack once its translated patches are applied, and makes patches of that. The
 * cause may be a patched source, a namespace, or a patch that means something else for each release.
 */
import { isDeepStrictEqual } from 'node:util';
import { API_VERSION, GROUP } from '../../api/names.js';
import type { Content } from '../input/objects.js';
import { toYaml } from '../output/yaml.js';
import { groupBy } from './collections.js';
import type { Converted } from './converter.js';
import { nameOf, namespaceOf } from './kinds.js';
import { difference, merged } from './kustomize/merge.js';
import type { Step } from './kustomize/patches.js';
import { escaped } from './kustomize/selector.js';

export interface Outcome {
  step: Step;
  /** The spec that the translated patches give. */
  actual: Content;
  /** The spec that importing the build's output gives. */
  wanted: Content;
  /** What the importer says of the output, and has said neither of the input nor of a patch. */
  remarks: Converted['remarks'];
}

export interface Corrections {
  /** The YAML of each item to add to the build's patches. */
  items: string[];
  /** The releases that need different patches, and that no target can tell apart. */
  conflicts: Step[];
  remarks: Converted['remarks'];
}

export function correctionsFor(outcomes: Outcome[]): Corrections {
  const conflicts: Step[] = [];
  const needed: { name: string; namespace?: string; spec: Content }[] = [];
  for (const [name, named] of groupBy(outcomes, ({ step }) => nameOf(step.patched))) {
    const spec = sharedPatch(named);
    if (spec) needed.push({ name, spec });
    for (const [namespace, group] of spec ? [] : groupBy(named, ({ step }) => namespaceOf(step.patched) ?? 'default')) {
      const own = sharedPatch(group);
      if (own) needed.push({ name, namespace, spec: own });
      else conflicts.push(...group.map(({ step }) => step));
    }
  }
  const changing = needed.filter(({ spec }) => Object.keys(spec).length > 0);
  const items = [...groupBy(changing, ({ namespace, spec }) => JSON.stringify([namespace, spec])).values()].map(
    (group) => {
      const { name, namespace, spec } = group[0] ?? {};
      const names = group.map((each) => escaped(each.name)).join('|');
      return toYaml({
        target: { group: GROUP, kind: 'HelmChart', name: names, namespace: namespace && escaped(namespace) },
        patch: toYaml({ apiVersion: API_VERSION, kind: 'HelmChart', metadata: { name }, spec }),
      });
    },
  );
  return { items, conflicts, remarks: outcomes.flatMap(({ remarks }) => remarks) };
}

/** Returns one merge patch that is right for all the outcomes, if there is one. */
function sharedPatch(outcomes: Outcome[]): Content | undefined {
  const patch = Object.assign({}, ...outcomes.map(({ actual, wanted }) => difference(actual, wanted))) as Content;
  return outcomes.every(({ actual, wanted }) => isDeepStrictEqual(merged(actual, patch), wanted)) ? patch : undefined;
}
