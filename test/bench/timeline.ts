import { EventEmitter, once } from 'node:events';

export type Moment =
  /** The request that asks for the run is sent. */
  | 'asked'
  /** The HelmChart's new generation shows in a watch. */
  | 'seen'
  | 'job'
  /** The last pod of its workloads is ready. */
  | 'available'
  /** Helm has recorded the revision as deployed. */
  | 'deployed'
  /** The container's exit shows in its pod's status. */
  | 'exit'
  | 'ready'
  | 'complete';

/** The kubelet looks at its containers this often. */
export const KUBELET_PERIOD_MS = 1000;

const PATIENCE_MS = 900_000;

/** A run is one install or upgrade. Each makes one revision, so its number is also the HelmChart's generation. */
export const runOf = (release: string, revision: number | string) => `${release}/${revision}`;

/** The Job that plans a run is timed apart from the one that applies it. */
export const planOf = (run: string) => `plan of ${run}`;

/** When each run first reached each moment, on this process's clock. */
export class Timeline {
  private readonly times = new Map<string, number>();
  private readonly news = new EventEmitter().setMaxListeners(0);

  mark(run: string, moment: Moment) {
    const key = `${run} ${moment}`;
    if (this.times.has(key)) return;
    this.times.set(key, performance.now());
    this.news.emit(key);
  }

  async reach(run: string, moment: Moment) {
    const key = `${run} ${moment}`;
    if (this.times.has(key)) return;
    await once(this.news, key, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
      throw new Error(`Run ${run} did not reach "${moment}"`);
    });
  }

  /** In milliseconds. */
  between(run: string, from: Moment, to: Moment) {
    const span = this.times.get(`${run} ${to}`) - this.times.get(`${run} ${from}`);
    if (Number.isNaN(span)) throw new Error(`Run ${run} lacks "${from}" or "${to}"`);
    return span;
  }
}
