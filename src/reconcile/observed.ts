import type { HelmChart } from '../api/chart.js';
import type { Place } from '../api/status.js';
import type { Defaults } from '../job/defaults.js';
import type { Related } from '../job/related.js';
import type { JobView, OwnedView, PodView } from '../job/views.js';
import type { Charts } from './dependencies.js';

/** Everything that a decision about one HelmChart rests on. */
export interface Observed extends Refusals {
  now: number;
  chart: HelmChart;
  defaults: Defaults;
  jobs: JobView[];
  /** Includes the pods of an earlier HelmChart of this name: they may still be working on the release. */
  pods: PodView[];
  configMaps: OwnedView[];
  secrets: OwnedView[];
  related: Related;
  /** The other HelmCharts. */
  charts: Charts;
  /** The latest Warning event of a Job or pod that has not started. */
  startWarning?: string;
  /** What is being deleted around the HelmChart. Looked up only once the HelmChart itself is. */
  goneWith?: 'CRD' | 'Namespace';
  turnFor: (release: Place) => Turn;
}

/** What the API server has just refused, in its own words. */
export interface Refusals {
  /** To create the latest attempt's objects. */
  refusal?: string;
  /** To add or remove our finalizer. */
  finalizerRefusal?: string;
}

/** How a HelmChart stands towards the others, if it wants to work on a release. */
export interface Turn {
  /** The other HelmCharts that have deployed it. */
  owners: HelmChart[];
  releaseIsFree: boolean;
  /** Whether another HelmChart is waiting for it. */
  releaseIsWanted: boolean;
  slotIsFree: boolean;
  /** Whether a slot could go to a check, and still leave room for real changes. */
  slotIsSpare: boolean;
}
