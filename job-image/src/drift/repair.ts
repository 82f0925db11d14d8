/** Writes to the release's objects without Helm, in such a way that Helm can go on managing them. */
import type { Place } from '../../../src/api/status.js';
import { untilServed } from '../chart/crds.js';
import { ownerAnnotations } from '../objects/change.js';
import { HELM } from '../objects/fields.js';
import type { Operation } from '../objects/json-patch.js';
import type { Served } from '../objects/live.js';
import { handOver } from '../objects/managers.js';
import { bodyOf, type KubeObject, type ManifestObject } from '../objects/manifest.js';
import type { Run } from '../run.js';

/** Where Helm puts its own marks on each object, whatever the chart has there. */
export const STAMPS = [
  '/metadata/labels/app.kubernetes.io~1managed-by',
  '/metadata/annotations/meta.helm.sh~1release-name',
  '/metadata/annotations/meta.helm.sh~1release-namespace',
];

/** The object as Helm sends it. */
export function stamped(object: ManifestObject, release: Place): object {
  const body = bodyOf(object);
  const labels = { ...body.metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' };
  const annotations = { ...body.metadata.annotations, ...ownerAnnotations(release) };
  return { ...body, metadata: { ...body.metadata, labels, annotations } };
}

export async function recreate(run: Run, object: Served, isServerSide: boolean): Promise<void> {
  const body = stamped(object, run.request.release);
  await (isServerSide ? run.api.apply(object.path, JSON.stringify(body)) : run.api.create(object.path, body));
  await untilServed(run, object);
}

/** Writes only these fields, and only if the object is still as it was seen. */
export async function repair(run: Run, path: string, live: KubeObject, operations: Operation[]): Promise<void> {
  const precondition = { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion };
  const object = await run.api.patch<KubeObject>(path, [precondition, ...operations]);
  // A patch has an entry of its own, which would keep a field alive after the chart has dropped it.
  const helms = object.metadata.managedFields?.filter(({ manager }) => manager === HELM) ?? [];
  if (helms.length > 1) await handOver(run, { path, object }, [HELM]);
}
