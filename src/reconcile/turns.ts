/** Who may run a Job now. It lives in the leader's memory only, and is rebuilt from the cluster at each start. */
import { owns } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import type { Place } from '../api/status.js';
import { Slots } from '../runtime/slots.js';
import type { Cache } from './cache.js';
import type { Turn } from './observed.js';
import { latestAttempt } from './progress.js';
import type { Claim, Decision } from './step.js';

export class Turns {
  readonly #cache: Cache;
  readonly #wake: (key: string) => void;
  readonly #jobs: Slots;
  /** A single slot for each release that some chart claims. */
  readonly #releases = new Map<string, Slots>();
  readonly #claims = new Map<string, Claim>();

  constructor(cache: Cache, maxJobs: number, wake: (key: string) => void) {
    this.#cache = cache;
    this.#wake = wake;
    this.#jobs = new Slots(maxJobs, wake, (key) => key.slice(0, key.indexOf('/')));
  }

  get load(): { jobsRunning: number; jobsQueued: number } {
    return { jobsRunning: this.#jobs.held, jobsQueued: this.#jobs.waiting };
  }

  /** Assumes the worst of each Job that an earlier leader started, until its chart has been looked at. */
  resume(charts = this.#cache.charts.all()): void {
    for (const chart of charts) {
      const attempt = latestAttempt(this.#cache.factsAbout(chart));
      if (attempt && attempt.outcome?.result !== 'Succeeded') {
        this.set(keyOf(chart.metadata), { kind: 'Hold', release: attempt.release });
      }
    }
  }

  of(key: string, release: Place): Turn {
    const slot = this.#releases.get(keyOf(release));
    return {
      owners: this.#cache.charts
        .group(keyOf(release))
        .filter((other) => keyOf(other.metadata) !== key && owns(other, release)),
      releaseIsFree: !slot || slot.isFreeFor(key) || this.#isReservedFor(key, release),
      releaseIsWanted: !!slot?.waiting,
      slotIsFree: this.#jobs.isFreeFor(key),
      slotIsSpare: this.#jobs.isHalfEmpty,
    };
  }

  set(key: string, claim: Claim | undefined): void {
    const release = claim && keyOf(claim.release);
    if (release !== this.#releaseClaimedBy(key)) this.#giveUpRelease(key);
    if (claim?.kind !== 'Hold' && claim?.kind !== 'WaitForSlot') this.#jobs.leave(key);
    if (!claim || !release) return;

    const slot = this.#releases.get(release) ?? new Slots(1, this.#wake);
    this.#releases.set(release, slot);
    this.#claims.set(key, claim);
    if (claim.kind === 'WaitForRelease') slot.wait(key);
    else slot.hold(key);
    if (claim.kind === 'WaitForSlot') this.#jobs.wait(key);
    if (claim.kind === 'Hold') this.#jobs.hold(key);
  }

  /**
   * For a decision whose writes have failed. The API server may go on refusing them, so the chart keeps its slot only
   * if a Job may be running.
   */
  setAfterFailure(key: string, { claim, steps }: Decision): void {
    const startsJob = steps.some(({ kind }) => kind === 'CreateJob');
    if (claim?.kind === 'Hold' && !startsJob) return;
    const chart = this.#cache.charts.get(key);
    const attempt = chart && latestAttempt(this.#cache.factsAbout(chart));
    if (!attempt || attempt.outcome) return this.set(key, startsJob ? undefined : claim);

    // An attempt is recorded before its Job is created. Any other has a result that status has yet to show.
    const begun = steps.find((step) => step.kind === 'SetStatus')?.status.attempt;
    if (!startsJob || attempt.startedAt !== begun?.startedAt)
      this.set(key, { kind: 'HoldRelease', release: attempt.release });
  }

  /**
   * Whether the chart has the release to itself and lacks only a slot. It has not had its turn, so it does not make way
   * for the line: two charts would pass the release back and forth, and each would lose its place for a slot.
   */
  #isReservedFor(key: string, release: Place): boolean {
    const isOnlyHolder =
      this.#releaseClaimedBy(key) === keyOf(release) && this.#releases.get(keyOf(release))?.held === 1;
    return isOnlyHolder && this.#claims.get(key)?.kind === 'WaitForSlot';
  }

  #releaseClaimedBy(key: string): string | undefined {
    const claim = this.#claims.get(key);
    return claim && keyOf(claim.release);
  }

  #giveUpRelease(key: string): void {
    const release = this.#releaseClaimedBy(key) ?? '';
    const slot = this.#releases.get(release);
    this.#claims.delete(key);
    slot?.leave(key);
    if (slot && slot.held + slot.waiting === 0) this.#releases.delete(release);
  }
}
