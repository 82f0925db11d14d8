import type { HelmChart } from '../api/chart.js';
import type { Place } from '../api/status.js';
import type { Defaults } from '../job/defaults.js';
import type { Related } from '../job/related.js';
import type { JobView, OwnedView, PodView } from '../job/views.js';
import type { Charts } from './dependencies.js';

/** Everything that a decision about one HelmChart rests on. */
export interface Observed extends Setbacks {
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
  /** For a chart with `dependsOn` that may need an upgrade. */
  dependencies?: {
    /** The keys of those that are not Ready for their own present inputs, whatever their status says. */
    behind: string[];
    /** When the controller first saw the chart's present inputs. */
    changedAt: number;
  };
  /** The latest Warning event of a Job or pod that has not started. */
  startWarning?: string;
  /** What is being deleted around the HelmChart. Looked up only once the HelmChart itself is. */
  goneWith?: 'CRD' | 'Namespace';
  turnFor: (release: Place) => Turn;
}

/** What has just stopped a decision from being carried out. It is then made again, so that status can say why. */
export interface Setbacks {
  /** Why the API server refused to create the latest attempt's objects. */
  refusal?: string;
  /** Why the finalizer could not be changed, or a Job's inputs not be confirmed. */
  obstacle?: string;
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
