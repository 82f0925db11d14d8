/** What a HelmChart reports when the controller itself cannot take the next step. */
import { currentCondition, type HelmChart } from '../api/chart.js';
import type { State } from './state.js';
import type { Summary } from './status.js';

/** No Job is started and the HelmChart is not let go. Any other state needs neither, and stands. */
export function blockedBy(obstacle: string, state: State): State {
  if (state.kind === 'Due' && state.isBackground) return { kind: 'Deployed' };
  const isHeldUp = state.kind === 'Due' || state.kind === 'Queued' || state.kind === 'Finished';
  return isHeldUp ? { kind: 'Unmet', reason: 'ControllerBlocked', message: obstacle } : state;
}

/** A write of status starts another pass, so an error whose text differs each time would never let the chart rest. */
export function withFirstObstacle(summary: Summary, chart: HelmChart): Summary {
  const message = summary.reason === 'ControllerBlocked' && reportedObstacle(chart);
  return message ? { ...summary, message } : summary;
}

/** The message in status, if the chart is known to be blocked at this generation. */
export function reportedObstacle(chart: HelmChart): string | undefined {
  const ready = currentCondition(chart, 'Ready');
  return ready?.reason === 'ControllerBlocked' ? ready.message : undefined;
}
