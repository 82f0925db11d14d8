import type { RunnerReport, RunnerRequest } from '../../src/api/runner.js';
import type { Source } from './chart/source.js';
import type { Arguments } from './helm/arguments.js';
import type { Helm } from './helm/process.js';
import type { Api } from './io/api.js';
import type { Log } from './io/log.js';
import type { Programs } from './io/programs.js';
import type { Cluster } from './objects/live.js';
import type { History } from './release/history.js';

/** What one run works with. */
export interface Run {
  args: Arguments;
  /** The chart that an upgrade's arguments name. */
  source: Source;
  request: RunnerRequest;
  api: Api;
  cluster: Cluster;
  helm: Helm;
  programs: Programs;
  history: History;
  log: Log;
  /** Filled in as the run goes, so that it is true however the run ends. */
  report: RunnerReport;
}

export function warn({ log, report }: Run, reason: string, message: string): void {
  log.error(`Warning: ${message}`);
  (report.warnings ??= []).push({ reason, message });
}

/** For a step that only adds to what the user is told, and so must not change the result. */
export async function tryTo<T>({ log }: Run, what: string, step: Promise<T>): Promise<T | undefined> {
  return step.catch((error: unknown) => void log.error(`Cannot ${what}: ${(error as Error).message}`));
}
