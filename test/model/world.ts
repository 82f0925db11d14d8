/** The cluster as plain data. Objects are replaced, never changed, so a watch event keeps what it saw. */
import type { HelmChart } from '../../src/api/chart.js';
import type { RunnerOutcome } from '../../src/api/runner/outcome.js';
import type { Phase } from '../../src/api/runner/progress.js';
import type { RunnerRequest } from '../../src/api/runner/request.js';
import type { Attempt } from '../../src/api/status/memory.js';
import type { V1ConfigMap, V1Job, V1ObjectMeta, V1Pod, V1Secret } from '../../src/kube/types.js';
import type { Decision, Step } from '../../src/reconcile/decide/step.js';
import type { Timer } from './clock.js';
import type { Fault } from './faults.js';

export const NAMESPACE = 'apps';
/** Each has a Secret of its own name, whether it refers to that or not. */
export const CHARTS = ['a', 'b', 'c'];
/** The one version range. It gives the newest 3.N.0. */
export const RANGE = '3.x';
/** These versions of the chart lack the claim that the others have. */
export const WITHOUT_CLAIM = ['1.1.0', '3.2.0'] as const;
export const hasClaim = ({ chartVersion }: Archive): boolean => !WITHOUT_CLAIM.some((each) => each === chartVersion);
/** Open for the first minute of every four. */
export const WINDOWS = [{ start: '*/4 * * * *', duration: 60 }];
export const isInWindow = (time: number): boolean => time % 240_000 < 60_000;
export const KINDS = ['charts', 'jobs', 'pods', 'configMaps', 'secrets'] as const;
export type Kind = (typeof KINDS)[number];

type Stored<T> = T & { metadata: V1ObjectMeta & { name: string; uid: string } };
export type Job = Stored<V1Job>;
export type Pod = Stored<V1Pod>;
export interface Objects {
  charts: HelmChart;
  jobs: Job;
  pods: Pod;
  configMaps: Stored<V1ConfigMap>;
  secrets: Stored<V1Secret>;
}

/** With what its Secret holds, if it refers to that. No write can be guarded by a Secret's version. */
export type Chart = HelmChart & { secret?: string };

interface Archive {
  chartVersion: string;
  chartDigest: string;
}

export interface Revision extends Archive {
  /** What it was made from, as `inputsOf` writes it. */
  inputs: string;
  /** Those of the request that made it. A rollback has none. */
  labels?: Record<string, string>;
}

export interface Release {
  /** The key of the HelmChart on its labels. */
  owner: string;
  /** Oldest first. One that failed is undefined. */
  revisions: (Revision | undefined)[];
  wasDeployed: boolean;
}

export interface HelmRun {
  pod: Pod;
  request: RunnerRequest;
  /** What the controller took this Job for. */
  attempt: Attempt;
  version: string;
  inputs: string;
  /** What it has last reported. Unless it is `Working`, it ends as soon as its pod says that it is superseded. */
  phase: Phase;
  /** The end of its grace period, once its pod is deleted. */
  killAt?: number;
}

/** What the invariants get to hear of. */
export type Happening =
  /** `chart` is as the API server held it just before the write, and its secret as the controller had read it. */
  | { kind: 'Wrote'; step: Step; decision: Decision; chart?: Chart; cached?: HelmChart[] }
  | { kind: 'DataDeleted'; attempt: Attempt; object: string }
  | { kind: 'HelmStarted'; run: HelmRun }
  | { kind: 'HelmEnded'; run: HelmRun; report: RunnerOutcome; madeRevision: boolean }
  /** A decision to create a Job, with the cached HelmCharts and the others whose checks hold a slot. */
  | { kind: 'Decided'; chart: HelmChart; attempt: Attempt; cached: HelmChart[]; checking: string[] }
  | { kind: 'PassFailed'; key: string; error: string }
  | { kind: 'PodDeleted' | 'FaultsChanged' | 'Commanded' }
  | { kind: 'StatusLost'; chart: HelmChart }
  | { kind: 'DeletedWithCrd'; chart: HelmChart };

export interface World {
  maxJobs: number;
  now: number;
  timers: Set<Timer>;
  version: number;
  objects: { [K in Kind]: Map<string, Objects[K]> };
  /** The events that each watch has yet to deliver. */
  watches: { [K in Kind]: { object: Objects[K]; isGone: boolean }[] };
  lagging: Set<Kind>;
  releases: Map<string, Release>;
  /** How often a new version was published, and how often every tag was moved. */
  published: { Version: number; Tag: number };
  /** By HelmChart name, the id of each plan that status has shown. */
  planIds: Map<string, Set<string>>;
  helms: HelmRun[];
  /** The UIDs of the Jobs that have made their one pod. */
  spentJobs: Set<string>;
  blocksPods: boolean;
  refusesCreates: boolean;
  jobQuota: number;
  faults: Fault[];
  /** Requests that have timed out, and that the API server is still at work on. */
  lateWrites: Set<Move>;
  /** By UID, the secret that was read for the status that a HelmChart has. */
  secretInStatus: Map<string, string | undefined>;
  /** The keys of the HelmCharts that have had an error since they were last decided on. */
  failing: Set<string>;
  crdDeletedAt?: number;
  happenings: Happening[];
  /** The situations that came up, to show that the generator reaches them. */
  reached: Set<string>;
  trace: string[];
}

/** Something that may happen next. */
export type Move = () => void;

export function newWorld(maxJobs: number): World {
  return {
    maxJobs,
    timers: new Set(),
    now: Date.UTC(2030, 0, 1),
    version: 0,
    objects: { charts: new Map(), jobs: new Map(), pods: new Map(), configMaps: new Map(), secrets: new Map() },
    watches: { charts: [], jobs: [], pods: [], configMaps: [], secrets: [] },
    lagging: new Set(),
    releases: new Map(),
    published: { Version: 0, Tag: 0 },
    planIds: new Map(),
    helms: [],
    spentJobs: new Set(),
    blocksPods: false,
    refusesCreates: false,
    jobQuota: Infinity,
    faults: [],
    lateWrites: new Set(),
    secretInStatus: new Map(),
    failing: new Set(),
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
export function inputsOf(spec: { version?: string; valuesContent?: string }, secret = ''): string {
  const { version = '', valuesContent = '' } = spec;
  return `${version.startsWith('3.') ? RANGE : version} ${valuesContent} ${secret.split(' #')[0]}`;
}

/** The one entry of a Secret. */
export function contentOf(secret: V1Secret | undefined): string | undefined {
  return secret && atob(Object.values(secret.data ?? {})[0] ?? '');
}

export function allCharts(world: World): Chart[] {
  return all(world, 'charts').map((chart) => {
    const found = chart.spec.valuesFrom && world.objects.secrets.get(chart.metadata.name);
    return { ...chart, secret: found && `${contentOf(found)} #${found.metadata.uid}` };
  });
}

/** What the registry gives for a version now. */
export function fetchChart({ published }: World, version = ''): Archive {
  const chartVersion = version === RANGE ? `3.${published.Version}.0` : version;
  return { chartVersion, chartDigest: `${chartVersion}#${published.Tag}` };
}

export function note(world: World, text: string): void {
  world.trace.push(`${new Date(world.now).toISOString().slice(11, 21)} ${text}`);
}
