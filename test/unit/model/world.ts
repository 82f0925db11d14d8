/** The cluster as plain data. Objects are replaced, never changed, so a watch event keeps what it saw. */
import type { HelmChart } from '../../../src/api/chart.js';
import type { RunnerRequest } from '../../../src/api/runner.js';
import type { V1ConfigMap, V1Job, V1ObjectMeta, V1Pod } from '../../../src/kube/types.js';
import type { Plan, Step } from '../../../src/reconcile/step.js';

export const NAMESPACE = 'apps';
export const KINDS = ['charts', 'jobs', 'pods', 'configMaps'] as const;
export type Kind = (typeof KINDS)[number];

type Stored<T> = T & { metadata: V1ObjectMeta & { name: string; uid: string } };
export type Job = Stored<V1Job>;
export type Pod = Stored<V1Pod>;
export interface Objects {
  charts: HelmChart;
  jobs: Job;
  pods: Pod;
  configMaps: Stored<V1ConfigMap>;
}

export interface Release {
  /** The key of the HelmChart on its labels. */
  owner: string;
  /** What its newest revision was made from, as `inputsOf` writes it. Absent if that revision is not deployed. */
  inputs?: string;
  wasDeployed: boolean;
  revision: number;
}

export interface HelmRun {
  pod: Pod;
  request: RunnerRequest;
  inputs: string;
  /** The end of its grace period, once its pod is deleted. */
  killAt?: number;
}

/** What the invariants get to hear of. */
export type Happening =
  /** `chart` is the HelmChart as the API server held it just before the write. */
  | { kind: 'Wrote'; step: Step; plan: Plan; chart?: HelmChart }
  | { kind: 'HelmStarted'; run: HelmRun }
  | { kind: 'PodDeleted' }
  | { kind: 'StatusLost'; chart: HelmChart }
  | { kind: 'DeletedWithCrd'; chart: HelmChart };

export interface World {
  now: number;
  version: number;
  objects: { [K in Kind]: Map<string, Objects[K]> };
  /** The events that each watch has yet to deliver. */
  watches: { [K in Kind]: { object: Objects[K]; isGone: boolean }[] };
  lagging: Set<Kind>;
  releases: Map<string, Release>;
  helms: HelmRun[];
  /** The UIDs of the Jobs that have made their one pod. */
  spentJobs: Set<string>;
  blocksPods: boolean;
  refusesCreates: boolean;
  crdDeletedAt?: number;
  happenings: Happening[];
  /** The situations that came up, to show that the generator reaches them. */
  reached: Set<string>;
  trace: string[];
}

/** Something that may happen next. */
export type Move = () => void;

export function newWorld(): World {
  return {
    now: Date.UTC(2030, 0, 1),
    version: 0,
    objects: { charts: new Map(), jobs: new Map(), pods: new Map(), configMaps: new Map() },
    watches: { charts: [], jobs: [], pods: [], configMaps: [] },
    lagging: new Set(),
    releases: new Map(),
    helms: [],
    spentJobs: new Set(),
    blocksPods: false,
    refusesCreates: false,
    happenings: [],
    reached: new Set(),
    trace: [],
  };
}

export function all<K extends Kind>(world: World, kind: K): Objects[K][] {
  return [...world.objects[kind].values()];
}

/** Creates or replaces an object. `changes` go into its metadata. */
export function put<K extends Kind>(world: World, kind: K, object: Objects[K], changes: object = {}): Objects[K] {
  const metadata = { ...object.metadata, ...changes, resourceVersion: String(++world.version) };
  const stored = { ...object, metadata };
  world.objects[kind].set(metadata.name, stored);
  world.watches[kind].push({ object: stored, isGone: false });
  return stored;
}

export function remove<K extends Kind>(world: World, kind: K, object: Objects[K]): void {
  world.version++;
  world.objects[kind].delete(object.metadata.name);
  world.watches[kind].push({ object, isGone: true });
}

export function newUid(world: World): string {
  return `uid-${++world.version}`;
}

/** The API server's timestamps have whole seconds. */
export function timestamp(time: number): string {
  return new Date(time - (time % 1000)).toISOString();
}

/** What shapes a release, worked out without the controller's digest. */
export function inputsOf({ version = '', valuesContent = '' }: { version?: string; valuesContent?: string }): string {
  return `${version} ${valuesContent}`;
}

export function note(world: World, text: string): void {
  world.trace.push(`${new Date(world.now).toISOString().slice(11, 21)} ${text}`);
}
