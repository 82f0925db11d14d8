import { LABEL } from '../../src/api/names.js';
import type { RunnerReport, RunnerRequest } from '../../src/api/runner.js';
import type { Api } from './api.js';
import type { Helm } from './helm.js';
import type { History, Revision } from './history.js';

/** What one run works with. */
export interface Run {
  args: string[];
  request: RunnerRequest;
  api: Api;
  helm: Helm;
  history: History;
  /** Filled in as the run goes, so that it is true however the run ends. */
  report: RunnerReport;
}

/** Whether the revision carries this HelmChart's name. */
export function isOurs({ labels }: Revision, request: RunnerRequest): boolean {
  return [LABEL.chart, LABEL.chartNamespace].every((name) => labels[name] === request.labels[name]);
}

export function warn({ report }: Run, reason: string, message: string): void {
  console.error(`Warning: ${message}`);
  (report.warnings ??= []).push({ reason, message });
}
