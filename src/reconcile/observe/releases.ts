/** What the controller sees of releases without a Job: their workloads, and which of Helm's records is deployed. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { ACTIONS } from '../../api/runner/actions.js';
import { WORKLOAD_KINDS, type WorkloadKind } from '../../api/runner/request.js';
import type { ConfigSpec } from '../../api/spec/spec.js';
import type { Noticed } from '../../api/status/memory.js';
import { readRecord } from '../../api/status/record.js';
import type { Place } from '../../api/status/status.js';
import { hasSecretValues } from '../../job/related.js';
import { Store } from '../../runtime/store.js';
import { isDeployed, nameOfWorkload, shownName, type HelmRecord, type Workload } from '../../workloads/summary.js';
import type { Live, WatchState } from '../decide/observed.js';

export type Driver = 'secret' | 'configmap';

export class Releases {
  /** These are grouped by release. */
  readonly workloads: Record<WorkloadKind, Store<Workload>>;
  readonly records: Record<Driver, Store<HelmRecord>>;
  /** By what is watched and where, as `Deployment apps`. The namespace "" is all of them. */
  readonly #watchStates = new Map<string, WatchState>();
  /** By release, the latest change that someone else has made. */
  readonly #noticed = new Map<string, Noticed>();
  readonly #chartsOf: (release?: string) => HelmChart[];
  readonly #configOf: (key: string) => ConfigSpec | undefined;
  readonly #touch: (key: string) => void;

  /** Without a release, `chartsOf` gives all. */
  constructor(
    chartsOf: (release?: string) => HelmChart[],
    configOf: (key: string) => ConfigSpec | undefined,
    touch: (key: string) => void,
  ) {
    this.#configOf = configOf;
    this.#chartsOf = chartsOf;
    this.#touch = touch;
    const store = <T extends Workload | HelmRecord>(onChange: (object: T, isCurrent: boolean) => void): Store<T> =>
      new Store<T>(({ release }) => [release], onChange);
    const workloads = (): Store<Workload> => store((workload, isCurrent) => this.#onWorkload(workload, isCurrent));
    const records = (): Store<HelmRecord> => store((record, isCurrent) => this.#onRecord(record, isCurrent));
    this.workloads = { Deployment: workloads(), StatefulSet: workloads(), DaemonSet: workloads() };
    this.records = { secret: records(), configmap: records() };
  }

  setWatchState(what: WorkloadKind | Driver, namespace: string, state: WatchState): void {
    if (this.#watchStates.get(`${what} ${namespace}`) === state) return;
    this.#watchStates.set(`${what} ${namespace}`, state);
    for (const { metadata } of this.#chartsOf()) this.#touch(keyOf(metadata));
  }

  forget(release: string): void {
    if (this.#chartsOf(release).length === 0) this.#noticed.delete(release);
  }

  /** Undefined if nothing is watched at all. */
  of(chart: HelmChart, { name, namespace }: Place): Live | undefined {
    if (this.#watchStates.size === 0) return undefined;
    const { spec, status } = chart;
    const release = keyOf({ name, namespace });
    const driver = spec.driver ?? 'secret';
    const isGone = (workload: string): boolean => {
      const [kind, where = '', own] = workload.split(/[ /]/) as [WorkloadKind, string?, string?];
      return this.#watchStateOf(kind, where) === 'Synced' && !this.workloads[kind].get(`${where}/${own}`);
    };
    const watches = WORKLOAD_KINDS.map((kind) => ({ kind, state: this.#watchStateOf(kind, namespace) }));
    const records =
      this.#watchStateOf(driver, namespace) === 'Synced' ? this.records[driver].group(release) : undefined;
    if (records && !isOpenTo(chart, { name, namespace }, records))
      return { release, watches, workloads: [], gone: [], records: [], isForeign: true };
    return {
      release,
      watches,
      workloads: WORKLOAD_KINDS.flatMap((kind) => this.workloads[kind].group(release)),
      gone: (status?.release?.workloads ?? []).filter(isGone),
      records,
      noticed: this.#noticed.get(release),
    };
  }

  #watchStateOf(what: string, namespace: string): WatchState {
    return this.#watchStates.get(`${what} `) ?? this.#watchStates.get(`${what} ${namespace}`) ?? 'Unwatched';
  }

  #onWorkload(workload: Workload, isCurrent: boolean): void {
    const name = nameOfWorkload(workload);
    const isDeleted = !this.workloads[workload.kind].get(keyOf(workload.metadata));
    const isDiscreet = ({ spec, metadata }: HelmChart): boolean =>
      hasSecretValues(spec, { config: this.#configOf(keyOf(metadata)) });
    for (const chart of this.#concerned(workload.release)) {
      if (isCurrent && workload.editor)
        this.#notice(
          workload.release,
          `${shownName(workload, chart.status?.release, isDiscreet(chart))} was edited by ${workload.editor}`,
        );
      // The watch may be late with what our own upgrade has deleted.
      const isOwed = chart.status?.release?.workloads?.includes(name);
      if (isDeleted && isOwed && !isChanging(chart)) this.#notice(workload.release, `${name} was deleted`);
    }
  }

  #onRecord({ release, revision, status, isMarked }: HelmRecord, isCurrent: boolean): void {
    const isLast = !Object.values(this.records).some((store) => store.group(release).some(isDeployed));
    for (const chart of this.#concerned(release)) {
      const known = chart.status?.release?.revision ?? Infinity;
      if (isChanging(chart) || status !== 'deployed') continue;
      if (isCurrent && revision > known && !isMarked)
        this.#notice(release, `Someone else has made revision ${revision}`, true);
      if (isLast && revision >= known) this.#notice(release, `Revision ${revision} is no longer deployed`);
    }
  }

  /** Also has each of them looked at. */
  #concerned(release: string): HelmChart[] {
    const charts = this.#chartsOf(release);
    for (const { metadata } of charts) this.#touch(keyOf(metadata));
    return charts;
  }

  #notice(release: string, what: string, isRelease?: true): void {
    this.#noticed.set(release, { at: new Date(Date.now()).toISOString(), what, isRelease });
  }
}

/**
 * Whether the HelmChart may be told anything of the release. Its status may claim any, since its Job's image is the
 * author's own. But to label Helm's record takes the right to write in the release's namespace.
 */
export function isOpenTo({ metadata }: HelmChart, release: Place, records: HelmRecord[]): boolean {
  return [release.namespace, ...records.map(({ chartNamespace }) => chartNamespace)].includes(metadata.namespace);
}

function isChanging(chart: HelmChart): boolean {
  const { attempt } = readRecord(chart);
  return !!attempt && !attempt.outcome && ACTIONS[attempt.action].changesRelease;
}
