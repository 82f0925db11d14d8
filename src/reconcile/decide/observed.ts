import type { HelmChart } from '../../api/chart.js';
import type { ProgressReport } from '../../api/runner/progress.js';
import type { WorkloadKind } from '../../api/runner/request.js';
import type { Noticed } from '../../api/status/memory.js';
import type { Place } from '../../api/status/status.js';
import type { Defaults } from '../../job/defaults.js';
import type { JobSummary, OwnedSummary, PodSummary } from '../../job/read/summaries.js';
import type { Related } from '../../job/related.js';
import type { HelmRecord, Workload } from '../../workloads/summary.js';
import type { Charts } from './intent/dependencies.js';

/** Everything that a decision about one HelmChart rests on. */
export interface Observed {
  now: number;
  chart: HelmChart;
  defaults: Defaults;
  jobs: JobSummary[];
  /** Includes the pods of an earlier HelmChart of this name: they may still be working on the release. */
  pods: PodSummary[];
  configMaps: OwnedSummary[];
  secrets: OwnedSummary[];
  related: Related;
  /** Whether the nulls that kubectl has dropped are left out, as they were when the inputs were deployed. */
  predatesNullSupport?: boolean;
  /** Absent if the controller is told not to watch workloads. */
  live?: Live;
  /** The other HelmCharts. */
  charts: Charts;
  /** For a chart with `dependsOn` that may need an upgrade. */
  dependencies?: {
    /** The keys of those that are not Ready for their own present inputs, whatever their status says. */
    behind: string[];
    /** When the controller first saw the chart's present inputs. */
    changedAt: number;
  };
  /** What the runner that is at work has last said of its progress. */
  report?: ProgressReport;
  /** What the events of a Job or pod say keeps it from starting. */
  startWarning?: string;
  /** What is being deleted around the HelmChart. Looked up only once the HelmChart itself is. */
  goneWith?: 'CRD' | 'Namespace';
  turnFor: (release: Place) => Turn;
}

/** `Pending` is for a watch whose first list has yet to work. */
export type WatchState = 'Synced' | 'Pending' | 'Forbidden' | 'Unwatched';

/** What the watches show of a release. */
export interface Live {
  release: string;
  watches: { kind: WorkloadKind; state: WatchState }[];
  workloads: Workload[];
  /** Those of `status.release.workloads` that do not exist. */
  gone: string[];
  /** Its deployed and failed revisions. Absent if they cannot be seen. */
  records?: HelmRecord[];
  /** All its revisions, from the API server. They are read only if those above are not what status has. */
  confirmedRecords?: HelmRecord[];
  /** The latest change that someone else has made. */
  noticed?: Noticed;
  /** It is in another namespace, and Helm's records do not say that it is this namespace's. Nothing of it is shown. */
  isForeign?: boolean;
}

/** An error that has ended a pass over a HelmChart. Its message is fit for status. */
export interface PassError {
  /** What the controller was busy with. `Job` is the creation of a Job or of its files. */
  stage: 'Observe' | 'Inputs' | 'Finalizer' | 'Status' | 'Job' | 'Cancel' | 'Cleanup';
  message: string;
  /** Whether the request got no clear answer, so that its write may happen all the same. */
  mayHaveLanded: boolean;
  /** Whether the CRD lacks a field that was written, so that it refuses any status. */
  isCrdOutdated: boolean;
}

/** How a HelmChart stands towards the others, if it wants to work on a release. */
export interface Turn {
  /** The other HelmCharts that have deployed it. For one in another namespace, Helm's record has to say so too. */
  owners: HelmChart[];
  /** The other HelmCharts that would take it over if this one were deleted. */
  successors: HelmChart[];
  releaseIsFree: boolean;
  /** Whether another HelmChart is waiting for it. */
  releaseIsWanted: boolean;
  slotIsFree: boolean;
  /** Whether a check may ask for a slot. Only so many may, so that they leave room for changes. */
  shareIsFree: boolean;
  /** Whether a Job that cannot start may stay. Only so many may, since they would all start at once. */
  parkingIsFree: boolean;
}
