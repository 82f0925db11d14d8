/** How the API server answers the controller's requests, when nothing is wrong with it. */
import type { HelmChart } from '../../src/api/chart.js';
import { ApiError, type Request } from '../../src/kube/transport.js';
import { deleteJob } from './kubernetes.js';
import { all, newUid, put, remove, type Job, type Kind, type Objects, type Pod, type World } from './world.js';

/** How long after its HelmCharts a CRD's deletion shows in discovery. */
const DISCOVERY_LAG_MS = 400;

const KIND_OF: Record<string, Kind> = {
  helmcharts: 'charts',
  jobs: 'jobs',
  pods: 'pods',
  configmaps: 'configMaps',
  secrets: 'secrets',
};

/** There are never any HelmChartConfigs or events, and so no kind for them. */
export function targetOf({ resource = '', path }: Request): { kind?: Kind; name?: string } {
  return { kind: KIND_OF[resource], name: path.split(`/${resource}/`)[1]?.replace('/status', '') };
}

export function refusal(code: number, message: string): ApiError {
  return new ApiError({ code, message });
}

/** Throws an ApiError, or returns the answer's body. */
export function serve(world: World, request: Request): unknown {
  const { method = 'GET', resource, query, body } = request;
  const { kind, name } = targetOf(request);
  if (!resource) {
    const isGoing = world.now >= (world.crdDeletedAt ?? Infinity) + DISCOVERY_LAG_MS;
    return { resources: [{ name: 'helmcharts', verbs: isGoing ? ['get'] : ['get', 'create'] }] };
  }
  if (method === 'POST') return kind && !query?.dryRun ? create(world, kind, body as Objects[Kind]) : body;
  if (!name) return { metadata: { resourceVersion: String(world.version) }, items: list(world, kind, query) };

  const object = kind && world.objects[kind].get(name);
  if (!kind || !object) throw refusal(404, `${name} not found`);
  if (method === 'PATCH' && kind === 'pods')
    return put(world, kind, object as Pod, {
      annotations: { ...object.metadata.annotations, ...(body as Pod).metadata.annotations },
    });
  if (method === 'PATCH') return patch(world, object as HelmChart, body as { path: string; value: never }[]);
  if (method === 'DELETE') destroy(world, kind, object, body as Deletion);
  return object;
}

/** Stores a HelmChart, which then goes if it is deleted and no finalizer holds it. */
export function putChart(world: World, chart: HelmChart, changes?: Partial<HelmChart['metadata']>): HelmChart {
  const stored = put(world, 'charts', chart, changes);
  const { metadata, status } = stored;
  if (status?.plan) world.planIds.set(metadata.name, new Set(world.planIds.get(metadata.name)).add(status.plan.id));
  if (stored.metadata.deletionTimestamp && !stored.metadata.finalizers?.length) remove(world, 'charts', stored);
  return stored;
}

function list(world: World, kind: Kind | undefined, query: Request['query'] = {}): unknown[] {
  const { labelSelector, fieldSelector } = query;
  const unwantedPhase = fieldSelector?.split('status.phase!=')[1];
  const wantedName = fieldSelector?.split('metadata.name=')[1];
  const terms = labelSelector ? labelSelector.split(',').map((term) => term.split('=')) : [];
  const isSelected = ({ metadata: { labels = {} } }: Job): boolean =>
    terms.every(([name = '', value]) => name in labels && labels[name] === (value ?? labels[name]));
  if (kind === 'jobs' && world.watches.jobs.length > 0) world.reached.add('a live read overtakes the cache');
  const objects = unwantedPhase
    ? all(world, 'pods').filter(({ status }) => status?.phase !== unwantedPhase)
    : kind && all(world, kind);
  return ((objects ?? []) as Job[])
    .filter(isSelected)
    .filter(({ metadata }) => !wantedName || metadata.name === wantedName);
}

function create(world: World, kind: Kind, object: Objects[Kind]): unknown {
  const { name } = object.metadata;
  if (world.refusesCreates) throw refusal(403, 'a policy has denied the request');
  const { size } = world.objects.jobs;
  if (kind === 'jobs' && size >= world.jobQuota)
    throw refusal(
      403,
      `exceeded quota: jobs, used: count/jobs.batch=${size}, limited: count/jobs.batch=${world.jobQuota}`,
    );
  if (world.objects[kind].has(name)) throw refusal(409, `${name} already exists`);
  return put(world, kind, object, { uid: newUid(world) });
}

function patch(world: World, chart: HelmChart, [seen, change]: { path: string; value: never }[]): HelmChart {
  if (seen?.value !== chart.metadata.resourceVersion) {
    world.reached.add('a write is answered with Conflict');
    throw refusal(409, 'the object has been modified');
  }
  if (change?.path !== '/status') return putChart(world, chart, { finalizers: change?.value });
  return putChart(world, { ...chart, status: JSON.parse(JSON.stringify(change.value)) });
}

interface Deletion {
  propagationPolicy: string;
  preconditions: { uid: string };
}

function destroy(
  world: World,
  kind: Kind,
  object: Objects[Kind],
  { propagationPolicy, preconditions }: Deletion,
): void {
  if (preconditions.uid !== object.metadata.uid) throw refusal(409, 'the UID differs');
  if (kind === 'jobs') deleteJob(world, object as Job, propagationPolicy === 'Foreground');
  else remove(world, kind, object);
}
