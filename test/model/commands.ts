/** What users and faults do. To add a command, give it a type, a weight in `scenarios.ts` and a case here. */
import type { HelmChart } from '../../src/api/chart.js';
import { ANNOTATION, LATEST } from '../../src/api/names.js';
import type { Spec } from '../../src/api/spec/spec.js';
import { putChart } from './api-server.js';
import type { Fault } from './faults.js';
import type { Ending } from './helm.js';
import { deleteJob, deletePod, exit, tick } from './kubernetes.js';
import { all, NAMESPACE, newUid, put, remove, timestamp, type Kind, type World } from './world.js';

/** `which` counts from the newest, and wraps around. A command with nothing to act on does nothing. */
export type Command =
  | { kind: 'Create'; chart: string; release: string; spec?: Partial<Spec> }
  | { kind: 'Edit'; chart: string; change: Partial<Spec> }
  | { kind: 'AskForRun' | 'Annotate' | 'Delete' | 'LoseStatus'; chart: string }
  | { kind: 'Approve'; chart: string; which: number }
  /** Without a revision, the annotation is removed. */
  | { kind: 'RollBack'; chart: string; revision?: number }
  | { kind: 'Hold'; chart: string; on: boolean }
  | { kind: 'Publish'; what: keyof World['published'] }
  | { kind: 'DeleteCrd' | 'FinishAll' }
  | { kind: 'DeleteJob' | 'EvictPod' | 'ForceDeletePod'; which: number }
  | { kind: 'EndHelm'; which: number; ending: Ending }
  | { kind: 'Watch'; which: number; phase: 'Waiting' | 'Soaking' }
  | { kind: 'BlockPods' | 'RefuseCreates'; on: boolean }
  /** Without content, the Secret is deleted. */
  | { kind: 'PutSecret'; chart: string; content?: string }
  | { kind: 'LimitJobs'; to: number }
  | ({ kind: 'Break' } & Fault)
  | { kind: 'Mend' }
  | { kind: 'Lag'; watches: Kind[] }
  | { kind: 'Tick'; ms: number }
  | { kind: 'Crash' };

export function execute(world: World, command: Exclude<Command, { kind: 'Crash' }>): void {
  const onChart = (name: string, act: (chart: HelmChart) => unknown): void => {
    const chart = world.objects.charts.get(name);
    if (chart) act(chart);
  };
  switch (command.kind) {
    case 'Create':
      return create(world, command.chart, { releaseName: command.release, ...command.spec });
    case 'Edit':
      return onChart(command.chart, (chart) => edit(world, chart, command.change));
    case 'AskForRun':
      return onChart(command.chart, (chart) => annotate(world, chart, ANNOTATION.run, `${LATEST}-${world.version}`));
    case 'Approve':
      return onChart(command.chart, (chart) =>
        onOne([...(world.planIds.get(command.chart) ?? [])], command.which, (id) => {
          if (chart.status?.plan && chart.status.plan.id !== id) world.reached.add('a stale approval');
          annotate(world, chart, ANNOTATION.approve, id);
        }),
      );
    case 'RollBack':
      return onChart(command.chart, (chart) =>
        annotate(world, chart, ANNOTATION.rollback, command.revision ? `${command.revision}@${world.version}` : ''),
      );
    case 'Hold':
      return onChart(command.chart, (chart) => annotate(world, chart, ANNOTATION.hold, command.on ? 'incident' : ''));
    case 'Publish':
      return void world.published[command.what]++;
    case 'FinishAll':
      return world.helms.forEach((run) => exit(world, run, 'Succeeds'));
    case 'Annotate':
      return onChart(command.chart, (chart) => putChart(world, chart));
    case 'Delete':
      return onChart(command.chart, (chart) => deleteChart(world, chart));
    case 'LoseStatus':
      return onChart(command.chart, (chart) => loseStatus(world, chart));
    case 'DeleteCrd':
      return deleteCrd(world);
    case 'DeleteJob':
      return onOne(all(world, 'jobs'), command.which, (job) => deleteJob(world, job));
    case 'EvictPod':
      return onOne(all(world, 'pods'), command.which, (pod) => deletePod(world, pod));
    case 'ForceDeletePod':
      return onOne(all(world, 'pods'), command.which, (pod) => deletePod(world, pod, true));
    case 'EndHelm':
      return onOne(world.helms, command.which, (run) => exit(world, run, command.ending));
    case 'Watch':
      return onOne(world.helms, command.which, (run) => {
        const { action } = run.request;
        if (action === 'Apply' || action === 'Rollback') run.phase = action === 'Apply' ? command.phase : 'Waiting';
      });
    case 'BlockPods':
      return void (world.blocksPods = command.on);
    case 'RefuseCreates':
      return void (world.refusesCreates = command.on);
    case 'PutSecret':
      return putSecret(world, command.chart, command.content);
    case 'LimitJobs':
      return void (world.jobQuota = command.to);
    case 'Break':
      return void world.faults.push({ ...command });
    case 'Mend':
      return void (world.faults = []);
    case 'Lag':
      return void (world.lagging = new Set(command.watches));
    case 'Tick':
      return tick(world, command.ms);
  }
}

function onOne<T>(items: T[], which: number, act: (item: T) => void): void {
  const item = items.at(-1 - (which % items.length));
  if (item) act(item);
}

function annotate(world: World, chart: HelmChart, name: string, value: string): void {
  const annotations = Object.entries({ ...chart.metadata.annotations, [name]: value }).filter(([, text]) => text);
  putChart(world, chart, { annotations: Object.fromEntries(annotations) });
}

function create(world: World, name: string, spec: Partial<Spec>): void {
  if (world.objects.charts.has(name) || world.crdDeletedAt) return;
  const identity = { name, namespace: NAMESPACE, uid: newUid(world), creationTimestamp: timestamp(world.now) };
  putChart(world, {
    metadata: { ...identity, resourceVersion: '', generation: 1 },
    spec: { chart: 'oci://charts.example.com/app', version: '1.0.0', valuesContent: `owner: ${name}`, ...spec },
  });
}

function putSecret(world: World, name: string, content: string | undefined): void {
  const { metadata = { name, namespace: NAMESPACE, uid: newUid(world) } } = world.objects.secrets.get(name) ?? {};
  if (content) put(world, 'secrets', { metadata, data: { 'values.yaml': btoa(content) } });
  else if (world.objects.secrets.has(name)) remove(world, 'secrets', { metadata });
}

function edit(world: World, chart: HelmChart, change: Partial<Spec>): void {
  const spec = { ...chart.spec, ...change };
  if (JSON.stringify(spec) === JSON.stringify(chart.spec)) return;
  putChart(world, { ...chart, spec }, { generation: chart.metadata.generation + 1 });
}

function deleteChart(world: World, chart: HelmChart): void {
  if (chart.metadata.deletionTimestamp) return;
  putChart(world, chart, { deletionTimestamp: timestamp(world.now), generation: chart.metadata.generation + 1 });
}

function deleteCrd(world: World): void {
  world.crdDeletedAt ??= world.now;
  for (const chart of all(world, 'charts').filter(({ metadata }) => !metadata.deletionTimestamp)) {
    world.happenings.push({ kind: 'DeletedWithCrd', chart });
    deleteChart(world, chart);
  }
}

function loseStatus(world: World, chart: HelmChart): void {
  if (!chart.status) return;
  // A Job's name may now come round again, and in a real cluster two such Jobs never start in the same millisecond.
  tick(world, 1);
  world.happenings.push({ kind: 'StatusLost', chart });
  putChart(world, { ...chart, status: undefined });
}
