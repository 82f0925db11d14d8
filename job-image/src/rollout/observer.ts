/** Watches some of a release's objects, and says in the log and to the controller how they are doing. */
import type { Phase } from '../../../src/api/runner/progress.js';
import type { Health } from '../../../src/workloads/health.js';
import { Failure, Superseded } from '../io/failure.js';
import type { Live, Served } from '../objects/live.js';
import { nameOf } from '../objects/manifest.js';
import type { ReleaseContext } from '../release/context.js';
import { Assessment } from './assessment.js';
import { Pods } from './pods.js';
import type { Judge } from './subjects.js';
import { Tracker } from './tracker.js';

const MAX_NAMED = 3;
const REPORT_EVERY_MS = 1000;

export interface Finding extends Health {
  object: Served;
}

export class Observer {
  readonly tracker: Tracker;
  readonly pods: Pods;
  readonly #context: ReleaseContext;
  readonly #assessment: Assessment;
  /** By id, the lack that the log has last told of. */
  readonly #told = new Map<string, string | undefined>();
  #report = { at: 0, text: '' };

  /** It watches nothing until its tracker is told to. */
  constructor(context: ReleaseContext, objects: Served[], judge: Judge, before: Live) {
    this.#context = context;
    this.#assessment = new Assessment(context.api, judge, before);
    this.tracker = new Tracker(context.api, (object, live) => this.#assessment.see(object, live));
    this.pods = new Pods(context, this.tracker, objects);
  }

  async assess(object: Served): Promise<Finding> {
    return { ...(await this.#assessment.of(object, this.tracker)), object };
  }

  /** Logs each object whose lack has changed. */
  async narrate(findings: Finding[]): Promise<void> {
    const { pods } = this.#context.log;
    const news = findings.filter(({ object, lack }) => this.#told.get(object.id) !== lack);
    if (news.length > 0) await pods.prepare();
    for (const { object, lack } of news) {
      this.#told.set(object.id, lack);
      pods.print(`${nameOf(object)}: `, lack ?? 'it is healthy');
    }
  }

  /** `describe` is called only if a report is due. */
  report(phase: Phase, describe: () => string): void {
    if (Date.now() < this.#report.at + REPORT_EVERY_MS) return;
    const text = describe();
    if (text !== this.#report.text) this.#context.log.report(phase, text);
    this.#report = { at: Date.now(), text };
  }

  /** The first few of the objects, each with its cause. Those that have failed, or that have a cause, come first. */
  describe(findings: Finding[]): string {
    const { pods } = this.#context.log;
    const weight = ({ hasFailed, cause }: Finding & { cause?: string }): number =>
      2 * Number(!!hasFailed) + Number(!!cause && !cause.includes('is in ContainerCreating'));
    const named = findings
      .map((finding) => ({ ...finding, cause: this.pods.causeOf(finding.object) }))
      .sort((a, b) => weight(b) - weight(a))
      .slice(0, MAX_NAMED)
      .map(({ object, lack, cause }) => `${nameOf(object)}: ${pods.quote([lack, cause].filter(Boolean).join(': '))}`);
    const more = findings.length - named.length;
    return [...named, ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
  }

  async failure(headline: string, findings: Finding[]): Promise<Failure> {
    await this.pods.catchUp();
    return new Failure(`${headline}: ${this.describe(findings)}`, 'WorkloadNotReady');
  }

  /** Throws if the Job is to stop, or if a newer change waits. */
  checkStillWanted(): void {
    const { helm, isSuperseded } = this.#context;
    if (helm.stopping.aborted) throw new Failure('stopped while it watched the rollout', 'JobInterrupted');
    if (isSuperseded()) throw new Superseded();
  }

  /** Nothing is the chart's fault while its objects cannot be seen. */
  checkCanSee(): void {
    const { error } = this.tracker;
    if (error) throw new Failure(`The rollout cannot be watched: ${error.message}`, error.reason);
  }
}
