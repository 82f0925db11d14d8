/** One change may bring both a chart and what that needs, such as a CRD or a Secret, which the cluster does not have yet. */
import { dependenciesOf } from '../../api/chart.js';
import { changes } from '../output/previews.js';
import { chartOf } from '../manifests/manifests.js';
import type { Subject } from './merged-cluster.js';
import type { Preview } from './plans.js';

/** What cannot be tried before another of the charts is applied is marked as untried, and is no error. */
export async function inTurn(
  subjects: Subject[],
  plan: (subjects: Subject[], expectsKinds?: boolean) => Promise<Preview[]>,
): Promise<Preview[]> {
  const previews = new Map((await plan(subjects)).map((preview) => [preview.name, preview]));
  const bringsCrds = ({ change }: Preview): boolean =>
    !!change?.diffs.some(({ action, object }) => action !== 'Remove' && object.startsWith('CustomResourceDefinition '));
  const needy = subjects.filter(({ key }) => previews.get(key)?.lacks === 'Kind');
  if (needy.length > 0 && [...previews.values()].some(bringsCrds))
    for (const preview of await plan(needy, true)) previews.set(preview.name, preview);

  const needs = new Map(subjects.map((subject) => [subject.key, needsOf(subject)]));
  return [...previews.values()].map((preview) => {
    // A Set visits the entries that are added while it is iterated.
    const all = new Set(preview.lacks === 'Object' ? needs.get(preview.name) : []);
    for (const key of all) for (const next of needs.get(key) ?? []) all.add(next);
    const first = [...all].find((key) => changes(previews.get(key) ?? { name: key, warnings: [] }));
    const remark = `It is untried, since it may need something that comes with ${first}. As the cluster is: ${preview.error}`;
    return first ? { ...preview, error: undefined, remark, isUntried: true } : preview;
  });
}

function needsOf({ manifest, live }: Subject): string[] {
  const chart = manifest && manifest.refusals.length === 0 ? chartOf(manifest) : live;
  return chart ? dependenciesOf(chart) : [];
}
