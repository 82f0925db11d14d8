import type { HelmChart } from '../api/chart.js';
import type { Defaults } from '../job/command.js';
import type { JobView, OwnedView, PodView } from '../job/views.js';

/** Everything that a decision about one HelmChart rests on. */
export interface Observed {
  now: number;
  chart: HelmChart;
  defaults: Defaults;
  jobs: JobView[];
  /** Includes the pods of an earlier HelmChart of this name: they may still be working on the release. */
  pods: PodView[];
  configMaps: OwnedView[];
  /** The latest Warning event of a Job or pod that has not started. */
  startWarning?: string;
  /** The API server has just refused to create the latest attempt's objects. */
  refusal?: Refusal;
  crdIsBeingDeleted: boolean;
  slotIsFree: boolean;
}

export interface Refusal {
  message: string;
  namespaceIsBeingDeleted: boolean;
}
