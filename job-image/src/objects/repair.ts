/** Writes to the release's objects without Helm, in such a way that Helm can go on managing them. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunnerRequest } from '../../../src/api/runner/request.js';
import type { Api } from '../io/api.js';
import { ApiError } from '../io/api-error.js';
import { Failure } from '../io/failure.js';
import { handedToHelm, HELM } from './fields.js';
import type { Operation } from './json-patch.js';
import type { Cluster, Found, Served } from './live.js';
import { isCrd, nameOf, type KubeObject } from './manifest.js';
import { stamped } from './ownership.js';

const MAX_TRIES = 5;
const POLL_MS = 100;

interface Crd {
  status?: { conditions?: { type: string; status: string }[] | null };
}

/** Writes only these fields, and only if the object is still as it was seen. */
export async function repair(api: Api, path: string, live: KubeObject, operations: Operation[]): Promise<void> {
  const precondition = { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion };
  const object = await api.patch<KubeObject>(path, [precondition, ...operations]);
  // A patch has an entry of its own, which would keep a field alive after the chart has dropped it.
  const helms = object.metadata.managedFields?.filter(({ manager }) => manager === HELM) ?? [];
  if (helms.length > 1) await handOver(api, { path, object }, [HELM]);
}

/** Creates an object of the manifest that is missing, as Helm would have. */
export async function createAgain(
  cluster: Cluster,
  object: Served,
  request: RunnerRequest,
  isServerSide: boolean,
): Promise<void> {
  const body = stamped(object, request.release);
  await (isServerSide ? cluster.api.apply(object.path, JSON.stringify(body)) : cluster.api.create(object.path, body));
  await untilServed(cluster, object, request.timeoutSeconds);
}

/** Makes the managers' fields those of Helm's apply. Returns whether they had any. */
export async function handOver(
  api: Api,
  { path, object }: Found,
  managers: string[],
  tries = MAX_TRIES,
): Promise<boolean> {
  const managedFields = handedToHelm(object.metadata.managedFields ?? [], managers);
  if (!managedFields) return false;
  try {
    await api.merge(path, { metadata: { resourceVersion: object.metadata.resourceVersion, managedFields } });
    return true;
  } catch (error) {
    // A workload's status changes all the time, and each change is a new resourceVersion.
    if (!(error instanceof ApiError && error.code === 409) || tries === 1) throw error;
    return handOver(api, { path, object: await api.get<KubeObject>(path) }, managers, tries - 1);
  }
}

/** If the object that was just written is a CRD, waits for its kind. */
export async function untilServed({ api, discovery }: Cluster, crd: Served, timeoutSeconds: number): Promise<void> {
  if (!isCrd(crd)) return;
  const deadline = Date.now() + 1000 * timeoutSeconds;
  const isEstablished = ({ status }: Crd): boolean =>
    !!status?.conditions?.some((each) => each.type === 'Established' && each.status === 'True');
  while (!isEstablished(await api.get<Crd>(crd.path))) {
    if (Date.now() > deadline) throw new Failure(`${nameOf(crd)} was applied, but is not served`, 'MissingAPI');
    await sleep(POLL_MS);
  }
  discovery.forget();
}
