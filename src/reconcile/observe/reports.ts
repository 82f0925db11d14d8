/** Follows the log of each runner that changes a release, for what it says of its progress. */
import type { Logger } from 'pino';
import { keyOf } from '../../api/key.js';
import { HELM_CONTAINER } from '../../api/names.js';
import { progressIn, type ProgressReport } from '../../api/runner/progress.js';
import type { PodSummary } from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import { backoff } from '../../runtime/backoff.js';
import type { Store } from '../../runtime/store.js';

/** Most Jobs have ended before the first of these, and so cost no request. */
const DELAY_MS = [5000, 30_000] as const;
/** Each new report is a write of status. */
const REPORT_EVERY_MS = 500;
/** The runner's log stays far below this. Another image's must not fill the controller's memory. */
const MAX_LOG_BYTES = 4_000_000;

interface Context {
  cluster: Cluster;
  log: Logger;
  signal: AbortSignal;
}

interface Followed {
  report?: ProgressReport;
  /** The newest, until it is passed on. */
  pending?: ProgressReport;
  hasNoRunner?: boolean;
}

export class Reports {
  /** By the pod's UID. */
  readonly #followed = new Map<string, Followed>();
  readonly #pods: Store<PodSummary>;
  readonly #context: Context;
  readonly #touch: (key: string) => void;

  constructor(pods: Store<PodSummary>, context: Context, touch: (key: string) => void) {
    this.#pods = pods;
    this.#context = context;
    this.#touch = touch;
  }

  /** The latest report of a running pod. The first call begins to follow it. */
  of(pod: PodSummary): ProgressReport | undefined {
    if (!this.#followed.has(pod.metadata.uid)) void this.#follow(pod);
    return this.#followed.get(pod.metadata.uid)?.report;
  }

  async #follow(pod: PodSummary): Promise<void> {
    const { log } = this.#context;
    const followed: Followed = {};
    this.#followed.set(pod.metadata.uid, followed);
    for (let tries = 1; ; tries++) {
      await new Promise((resolve) => setTimeout(resolve, backoff(tries, ...DELAY_MS)).unref());
      if (!this.#isRunning(pod)) break;
      if (followed.hasNoRunner) continue;
      await this.#read(pod, followed).catch((error: unknown) => {
        const level = tries === 2 ? 'warn' : 'debug';
        log[level]({ chart: keyOf(pod.chart), error: String(error) }, "the Job's progress cannot be read");
      });
    }
    this.#followed.delete(pod.metadata.uid);
  }

  async #read({ chart, metadata }: PodSummary, followed: Followed): Promise<void> {
    const passOn = (): void => {
      [followed.report, followed.pending] = [followed.pending, undefined];
      this.#touch(keyOf(chart));
    };
    let tag: string | undefined;
    for await (const line of this.#context.cluster.pods.log(metadata, HELM_CONTAINER, true, MAX_LOG_BYTES)) {
      const progress = progressIn(line);
      if (!tag) {
        tag = progress?.tag;
        followed.hasNoRunner = !tag;
        if (!tag) return;
      } else if (progress?.tag === tag) {
        if (!followed.pending) setTimeout(passOn, REPORT_EVERY_MS);
        followed.pending = progress.report;
      }
    }
  }

  #isRunning({ metadata }: PodSummary): boolean {
    const pod = this.#pods.get(keyOf(metadata));
    return !this.#context.signal.aborted && pod?.metadata.uid === metadata.uid && pod.helm.kind === 'Running';
  }
}
