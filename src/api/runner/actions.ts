/** What each kind of Job may do. */
import type { Attempt } from '../status/memory.js';

interface ActionInfo {
  /** One that does not is a dry run: it is nothing but its report, and so needs the runner. */
  changesRelease: boolean;
  /** Whether it is given the chart and the values. The others work from Helm's record alone. */
  rendersChart: boolean;
  /** Whether it runs again and again by itself. It then gets only a share of the slots. */
  isRoutine: boolean;
  /** Which failures are tried again. An outage is one for which the chart is not at fault. */
  retries: 'ByPolicy' | 'Outages' | 'All' | 'None';
}

export const ACTIONS: Record<Attempt['action'], ActionInfo> = {
  Apply: { changesRelease: true, rendersChart: true, isRoutine: false, retries: 'ByPolicy' },
  Plan: { changesRelease: false, rendersChart: true, isRoutine: false, retries: 'ByPolicy' },
  Check: { changesRelease: false, rendersChart: true, isRoutine: true, retries: 'None' },
  Rollback: { changesRelease: true, rendersChart: false, isRoutine: false, retries: 'Outages' },
  // A deletion never gives up: nobody would be watching its status.
  Uninstall: { changesRelease: true, rendersChart: false, isRoutine: false, retries: 'All' },
};
