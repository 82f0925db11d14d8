/** How the API server answers each step of a decision. */
import type { HelmChart } from '../../../src/api/chart.js';
import type { V1ObjectMeta } from '../../../src/kube/types.js';
import type { Decision, Step } from '../../../src/reconcile/step.js';
import { deleteJob } from './kubernetes.js';
import { newUid, note, put, remove, type Objects, type World } from './world.js';

type Answer = { kind: 'Done'; chart?: HelmChart } | { kind: 'Conflict' } | { kind: 'Refused' };

export function perform(world: World, seen: HelmChart, step: Step, decision: Decision): Answer {
  const chart = world.objects.charts.get(seen.metadata.name);
  const answer = answerTo(world, seen, step);
  if (step.kind !== 'Notify') note(world, `${seen.metadata.name}: ${describe(step)}: ${answer.kind}`);
  if (answer.kind === 'Done') world.happenings.push({ kind: 'Wrote', step, decision, chart });
  else world.reached.add(`a write is answered with ${answer.kind}`);
  return answer;
}

/** Stores a HelmChart, which then goes if it is deleted and no finalizer holds it. */
export function putChart(world: World, chart: HelmChart, changes?: Partial<HelmChart['metadata']>): HelmChart {
  const stored = put(world, 'charts', chart, changes);
  const { metadata, status } = stored;
  if (status?.plan) world.planIds.set(metadata.name, new Set(world.planIds.get(metadata.name)).add(status.plan.id));
  if (stored.metadata.deletionTimestamp && !stored.metadata.finalizers?.length) remove(world, 'charts', stored);
  return stored;
}

function answerTo(world: World, seen: HelmChart, step: Step): Answer {
  const { charts, jobs, configMaps } = world.objects;
  switch (step.kind) {
    case 'SetFinalizers':
    case 'SetStatus': {
      const chart = charts.get(seen.metadata.name);
      if (chart?.metadata.resourceVersion !== seen.metadata.resourceVersion) return { kind: 'Conflict' };
      if (step.kind === 'SetFinalizers') {
        return { kind: 'Done', chart: putChart(world, chart, { finalizers: step.finalizers }) };
      }
      return { kind: 'Done', chart: putChart(world, { ...chart, status: JSON.parse(JSON.stringify(step.status)) }) };
    }
    case 'CreateConfigMap':
      return create(world, 'configMaps', step.configMap);
    case 'CreateJob':
      return create(world, 'jobs', step.job);
    case 'DeleteJob': {
      const job = jobs.get(step.job.metadata.name);
      if (job?.metadata.uid === step.job.metadata.uid) deleteJob(world, job, step.foreground);
      return { kind: 'Done' };
    }
    case 'DeleteConfigMap': {
      const configMap = configMaps.get(step.configMap.metadata.name);
      if (configMap?.metadata.uid === step.configMap.metadata.uid) remove(world, 'configMaps', configMap);
      return { kind: 'Done' };
    }
    case 'Notify':
      return { kind: 'Done' };
  }
}

/** A name holds its HelmChart's UID, so an object that already has it is ours, which `act` takes for success. */
function create<K extends 'jobs' | 'configMaps'>(world: World, kind: K, object: { metadata?: V1ObjectMeta }): Answer {
  if (world.refusesCreates) return { kind: 'Refused' };
  if (!world.objects[kind].has(object.metadata?.name ?? '')) {
    put(world, kind, object as Objects[K], { uid: newUid(world) });
  }
  return { kind: 'Done' };
}

function describe(step: Step): string {
  if (step.kind !== 'SetStatus') return `${step.kind} ${'job' in step ? step.job.metadata?.name : ''}`.trim();
  const { conditions, attempt, release } = step.status;
  const deployed = release?.digest ? 'deployed' : 'touched';
  const memory = `${attempt?.action} ${attempt?.number} ${attempt?.outcome?.result ?? 'open'}, ${release ? deployed : 'no release'}`;
  return `SetStatus ${conditions?.[0]?.reason} (${memory})`;
}
