import type { RunnerRequest } from '../../../src/api/runner/request.js';
import type { Helm } from '../helm/process.js';
import type { Api } from '../io/api.js';
import type { Log } from '../io/log.js';
import type { Cluster } from '../objects/live.js';
import type { History } from './record/history.js';

/** The request, and the means to work on its release. No step stores anything here: it returns what it has found. */
export interface ReleaseContext<Request = RunnerRequest> {
  readonly request: Request;
  readonly api: Api;
  readonly cluster: Cluster;
  readonly history: History;
  readonly helm: Helm;
  readonly log: Log;
  /** Whether the controller has said that a newer change waits. */
  readonly isSuperseded: () => boolean;
}
