/** How an error that ends a run is reported. */
import { classify } from '../../src/api/helm-errors.js';
import { failureInfo, type FailureReason } from '../../src/api/reasons.js';
import type { RunnerReport } from '../../src/api/runner.js';
import { templatesMention, type ChartFiles } from './chart/archive.js';
import { Failure } from './failure.js';
import { isTransient } from './io/api-error.js';

const ASKS_THE_CLUSTER = /\.Capabilities\b|\blookup\s/;

export function reasonOf(error: Error): FailureReason {
  if (error instanceof Failure && error.reason) return error.reason;
  return isTransient(error) ? 'APIUnavailable' : classify(error.message, 'apply');
}

/** `files` are the chart's, if it was fetched. */
export function errorReport(error: Error, files: ChartFiles = new Map()): NonNullable<RunnerReport['error']> {
  const { message } = error;
  const reason = reasonOf(error);
  const clusterHadSay =
    reason === 'RenderFailed' &&
    !/(?<!YAML )parse error/.test(message) &&
    (message.includes('kubeVersion') || templatesMention(files, ASKS_THE_CLUSTER));
  return { reason, message, mayHeal: failureInfo(reason).retry === 'slowly' || clusterHadSay || undefined };
}
