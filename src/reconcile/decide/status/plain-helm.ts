/** What status says of a Job that has left no report, as one with a plain Helm image does. */
import type { HelmChart } from '../../../api/chart.js';
import { ACTIONS } from '../../../api/runner/actions.js';
import type { Attempt } from '../../../api/status/memory.js';
import type { Result } from '../../../job/read/result.js';
import { fieldsRefusedByHelm, fieldsSkippedByHelm } from '../../../job/runner-fields.js';
import type { Observed } from '../observed.js';

const NEEDS_RUNNER: Result['failure'] = {
  reason: 'Unsupported',
  message: 'spec.approval and spec.interval need an image with the runner',
};

export const WITHOUT_RUNNER = ['nothing protects the data from Helm', 'the revision and chart version are unknown'];

export function failureWithoutRunner(
  failure: Result['failure'],
  attempt: Attempt,
  { chart, defaults }: Observed,
): Result['failure'] {
  if (!failure) return ACTIONS[attempt.action].changesRelease ? undefined : NEEDS_RUNNER;
  const refused = failure.reason === 'Unsupported' ? fieldsRefusedByHelm(chart.spec, attempt.action, defaults) : [];
  return refused.length > 0
    ? { ...failure, message: `This image has no runner, so it cannot do ${refused.join(' and ')}` }
    : failure;
}

export function fieldsWithNoEffect({ action }: Attempt, { spec }: HelmChart): string[] {
  return action === 'Apply' ? fieldsSkippedByHelm(spec).map((field) => `${field} had no effect`) : [];
}

export function noReport(consequences: string[]): string {
  return `The Job left no report, as when its image has no runner: ${consequences.join('; ')}.`;
}
