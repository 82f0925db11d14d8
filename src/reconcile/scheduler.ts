/** Who may run a Job now. It lives in the leader's memory only, and is rebuilt from the cluster at each start. */
import { owns, succeeds, type HelmChart } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import type { Place } from '../api/status/status.js';
import { Slots } from '../runtime/slots.js';
import { isDeployed } from '../workloads/summary.js';
import type { Turn } from './decide/observed.js';
import { latestAttempt } from './decide/progress.js';
import { claimOf, type Claim } from './decide/step.js';
import type { Cache } from './observe/cache.js';

type Use = 'hold' | 'wait' | undefined;

/**
 * What each claim takes. A Job needs its release to itself and a slot, and a check first needs a place in the checks'
 * share of the slots. A Job that cannot start gives its slot back, so that it starves no other chart, and is parked.
 */
const USES: Record<Claim['kind'], Partial<Record<'share' | 'release' | 'slot' | 'parking', Use>>> = {
  WaitForShare: { share: 'wait' },
  WaitForRelease: { release: 'wait' },
  WaitForSlot: { share: 'hold', release: 'hold', slot: 'wait' },
  Hold: { share: 'hold', release: 'hold', slot: 'hold' },
  HoldRelease: { release: 'hold' },
  Park: { release: 'hold', parking: 'hold' },
  WaitToPark: { parking: 'wait' },
};

const namespaceOf = (key: string): string => key.slice(0, key.indexOf('/'));

/** A Job that only claims to work on a release must not keep another namespace from it. Helm's record keeps those apart. */
const slotName = (key: string, release: Place): string => `${namespaceOf(key)} ${keyOf(release)}`;

export class Scheduler {
  readonly #cache: Cache;
  readonly #wake: (key: string) => void;
  readonly #maxJobs: number;
  readonly #jobs: Slots;
  readonly #share: Slots;
  readonly #parking: Slots;
  /** A single slot for each release that some chart claims. */
  readonly #releases = new Map<string, Slots>();
  readonly #claims = new Map<string, Claim>();

  constructor(cache: Cache, maxJobs: number, wake: (key: string) => void) {
    this.#cache = cache;
    this.#wake = wake;
    this.#maxJobs = maxJobs;
    this.#jobs = new Slots(maxJobs, wake, namespaceOf);
    this.#share = new Slots(Math.max(Math.floor(maxJobs / 2), 1), wake, namespaceOf);
    this.#parking = new Slots(maxJobs, wake);
  }

  get load(): { jobsRunning: number; jobsQueued: number } {
    return { jobsRunning: this.#jobs.held, jobsQueued: this.#jobs.waiting };
  }

  /** Assumes the worst of each Job that an earlier leader started, until its chart has been looked at. */
  resume(charts = this.#cache.charts.all()): void {
    for (const chart of charts) {
      const attempt = latestAttempt(this.#cache.factsAbout(chart));
      if (attempt && attempt.outcome?.result !== 'Succeeded') {
        this.set(keyOf(chart.metadata), claimOf('Hold', attempt));
      }
    }
  }

  of(key: string, release: Place): Turn {
    const slot = this.#releases.get(slotName(key, release));
    const own = this.#cache.charts.get(key);
    const others = this.#cache.charts.group(keyOf(release)).filter((other) => keyOf(other.metadata) !== key);
    const isBelieved = (other: HelmChart): boolean =>
      other.metadata.namespace === namespaceOf(key) ||
      !!this.#cache
        .liveOf(other)
        ?.records?.some((each) => isDeployed(each) && each.chartNamespace === other.metadata.namespace);
    return {
      owners: others.filter((other) => owns(other, release) && isBelieved(other)),
      successors: others.filter((other) => own && succeeds(other, own.metadata, release)),
      releaseIsFree: !slot || this.#mayUse(slot, key),
      releaseIsWanted: !!slot?.waiting,
      slotIsFree: this.#jobs.isFreeFor(key),
      shareIsFree: this.#mayUse(this.#share, key),
      // Not by the line, which a chart leaves in order to wait for a slot. Two would take turns at its head for ever.
      parkingIsFree: this.#parking.held < this.#maxJobs || this.#parking.isHeldBy(key),
    };
  }

  claimOf(key: string): Claim | undefined {
    return this.#claims.get(key);
  }

  set(key: string, claim: Claim | undefined): void {
    const uses = claim ? USES[claim.kind] : {};
    const use = (slots: Slots, how: Use): void => slots[how ?? 'leave'](key);
    const release = claim && uses.release && slotName(key, claim.release);
    if (release !== this.#releaseClaimedBy(key)) this.#giveUpRelease(key);
    if (claim) this.#claims.set(key, claim);
    else this.#claims.delete(key);

    if (release) {
      const slot = this.#releases.get(release) ?? new Slots(1, this.#wake);
      this.#releases.set(release, slot);
      use(slot, uses.release);
    }
    use(this.#share, claim?.isRoutine ? uses.share : undefined);
    use(this.#jobs, uses.slot);
    use(this.#parking, uses.parking);
  }

  /**
   * A chart that has its place and lacks only a slot has not had its turn, so it does not make way for the line: two
   * charts would pass the place back and forth, and each would lose its own in the line for a slot. Such a claim is
   * recorded only after the chart's writes, so another chart may have taken the same place meanwhile.
   */
  #mayUse(places: Slots, key: string): boolean {
    return places.isFreeFor(key) || (places.isSecuredBy(key) && this.#claims.get(key)?.kind === 'WaitForSlot');
  }

  #releaseClaimedBy(key: string): string | undefined {
    const claim = this.#claims.get(key);
    return claim && USES[claim.kind].release && slotName(key, claim.release);
  }

  #giveUpRelease(key: string): void {
    const release = this.#releaseClaimedBy(key) ?? '';
    const slot = this.#releases.get(release);
    slot?.leave(key);
    if (slot && slot.held + slot.waiting === 0) this.#releases.delete(release);
  }
}
