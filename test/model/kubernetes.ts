/** What Kubernetes does by itself: the Job controller, the garbage collector and the kubelet. */
import { ANNOTATION, HELM_CONTAINER } from '../../src/api/names.js';
import { DIGEST_VARIABLE } from '../../src/api/runner/request.js';
import { GRACE_SECONDS } from '../../src/job/pod/pod.js';
import { endHelm, startHelm, type Ending } from './helm.js';
import { all, contentOf, newUid, note, put, remove, timestamp } from './world.js';
import type { HelmRun, Job, Move, Pod, World } from './world.js';

export function chores(world: World): Move[] {
  return [
    ...all(world, 'jobs').map((job) => jobChore(world, job)),
    ...all(world, 'pods').map((pod) => podChore(world, pod)),
    ...(['configMaps', 'secrets'] as const).flatMap((kind) =>
      all(world, kind).map((file) => (hasOwner(world, 'charts', file) ? undefined : () => remove(world, kind, file))),
    ),
    ...world.helms.filter((run) => isToGiveWay(world, run)).map((run) => () => exit(world, run, 'Superseded')),
    ...[...world.lateWrites].map((write) => () => world.lateWrites.delete(write) && write()),
  ].filter((move) => move !== undefined);
}

export function deleteJob(world: World, job: Job, foreground = false): void {
  if (!foreground) remove(world, 'jobs', job);
  else if (!job.metadata.deletionTimestamp) put(world, 'jobs', job, { deletionTimestamp: timestamp(world.now) });
}

/** A pod that is deleted by force leaves the API at once, but its Helm gets the grace period all the same. */
export function deletePod(world: World, pod: Pod, force = false): void {
  note(world, `pod ${pod.metadata.name} is deleted${force ? ' by force' : ''}`);
  const killAt = world.now + 1000 * GRACE_SECONDS;
  const run = helmIn(world, pod);
  if (run) run.killAt ??= killAt;
  world.happenings.push({ kind: 'PodDeleted' });
  if (force) remove(world, 'pods', pod);
  else if (!pod.metadata.deletionTimestamp) put(world, 'pods', pod, { deletionTimestamp: timestamp(killAt) });
}

export function exit(world: World, run: HelmRun, ending: Ending): void {
  const terminated = endHelm(world, run, ending);
  const pod = world.objects.pods.get(run.pod.metadata.name);
  if (pod) setState(world, pod, terminated.exitCode === 0 ? 'Succeeded' : 'Failed', { terminated });
}

export function tick(world: World, ms: number): void {
  // The API server gives up on a request after a while.
  if (ms >= 1000) world.lateWrites.clear();
  world.now += ms;
  for (const run of world.helms) if (world.now >= (run.killAt ?? Infinity)) exit(world, run, 'Killed');
}

function isToGiveWay(world: World, { pod, phase }: HelmRun): boolean {
  return (
    phase !== 'Working' && !!world.objects.pods.get(pod.metadata.name)?.metadata.annotations?.[ANNOTATION.superseded]
  );
}

function jobChore(world: World, job: Job): Move | undefined {
  const { name, uid, deletionTimestamp } = job.metadata;
  const pod = all(world, 'pods').find(({ metadata }) => metadata.ownerReferences?.[0]?.uid === uid);
  if (deletionTimestamp) return pod ? undefined : () => remove(world, 'jobs', job);
  if (!hasOwner(world, 'charts', job)) return () => remove(world, 'jobs', job);
  if (job.status) return undefined;
  if (!world.spentJobs.has(uid)) {
    return () => {
      world.spentJobs.add(uid);
      const { metadata, spec } = job.spec?.template ?? {};
      const own = { name: `${name}-${uid}`, namespace: job.metadata.namespace, uid: newUid(world) };
      const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }];
      put(world, 'pods', { metadata: { ...metadata, ...own, ownerReferences }, spec });
    };
  }
  const phase = pod?.status?.phase;
  if (pod && !pod.metadata.deletionTimestamp && phase !== 'Succeeded' && phase !== 'Failed') return undefined;
  const conditions = [{ type: phase === 'Succeeded' ? 'Complete' : 'Failed', status: 'True' }];
  return () => void put(world, 'jobs', { ...job, status: { conditions } });
}

function podChore(world: World, pod: Pod): Move | undefined {
  if (pod.metadata.deletionTimestamp) return helmIn(world, pod) ? undefined : () => remove(world, 'pods', pod);
  if (!hasOwner(world, 'jobs', pod)) return () => deletePod(world, pod);
  if (pod.status && pod.status.phase !== 'Pending') return undefined;
  if (world.blocksPods) {
    return pod.status ? undefined : () => setState(world, pod, 'Pending', { waiting: { reason: 'ErrImagePull' } });
  }
  const mounted = pod.spec?.volumes?.find(({ configMap }) => configMap)?.configMap?.name;
  const values = mounted ? world.objects.configMaps.get(mounted)?.data?.['values.yaml'] : '';
  const secretName = pod.spec?.volumes?.find(({ secret }) => secret)?.secret?.secretName;
  const secret = secretName ? contentOf(world.objects.secrets.get(secretName)) : '';
  if (values === undefined || secret === undefined) {
    return pod.status ? undefined : () => setState(world, pod, 'Pending', { waiting: { reason: 'FailedMount' } });
  }
  return () => {
    setState(world, pod, 'Running', { running: {} });
    const digest = world.objects.secrets.get(secretName)?.data?.[DIGEST_VARIABLE];
    startHelm(world, pod, values, secret, digest && atob(digest));
  };
}

function setState(world: World, pod: Pod, phase: string, state: object): void {
  const container = { name: HELM_CONTAINER, image: '', imageID: '', ready: false, restartCount: 0, state };
  put(world, 'pods', { ...pod, status: { phase, containerStatuses: [container] } });
}

function helmIn(world: World, pod: Pod): HelmRun | undefined {
  return world.helms.find((run) => run.pod.metadata.uid === pod.metadata.uid);
}

function hasOwner(world: World, kind: 'charts' | 'jobs', { metadata }: Pick<Job, 'metadata'>): boolean {
  const [reference] = metadata.ownerReferences ?? [];
  const owner = world.objects[kind].get(reference?.name ?? '')?.metadata;
  return owner?.uid === reference?.uid && !(kind === 'jobs' && owner?.deletionTimestamp);
}
