/** What the metrics say of one HelmChart. */
import { conditionIn, currentCondition, isReady } from '../api/chart.js';
import { readRecord } from '../api/status/record.js';
import type { ChartGauges } from '../telemetry/metrics.js';
import { isCheckOverdue } from './decide/checks/checks.js';
import type { Observed } from './decide/observed.js';

export function gaugesOf(observed: Pick<Observed, 'chart' | 'live' | 'defaults' | 'now'>): ChartGauges {
  const { chart, now } = observed;
  const { metadata, status = {} } = chart;
  const flag = (holds: unknown): 1 | undefined => (holds ? 1 : undefined);
  const measure = (type: string): number | undefined =>
    ({ True: 1, False: 0, Unknown: undefined })[conditionIn(status, type)?.status ?? 'Unknown'];
  const reason = currentCondition(chart, 'Ready')?.reason;
  const plannedAt = status.history?.find(({ jobName }) => jobName === status.plan?.jobName)?.finishedAt;
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    values: {
      ready: Number(isReady(chart)),
      stalled: flag(currentCondition(chart, 'Stalled')?.status === 'True'),
      ignored: flag(status.status === 'Ignored'),
      healthy: measure('Healthy'),
      drifted: measure('Drifted'),
      check_failed: flag(chart.spec.interval && status.check?.error),
      check_overdue: flag(isCheckOverdue(observed, readRecord(chart))),
      awaiting_window: flag(reason === 'AwaitingWindow'),
      plan_age_seconds:
        reason === 'AwaitingApproval' ? Math.round((now - Date.parse(plannedAt ?? '')) / 1000) || 0 : undefined,
    },
  };
}
