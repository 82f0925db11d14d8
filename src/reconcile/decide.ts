/** The pure core: from what is observed of one HelmChart to the writes that it needs. */
import { keyOf } from '../api/key.js';
import { FINALIZER } from '../api/names.js';
import type { Attempt } from '../api/status.js';
import { digest } from '../job/digest.js';
import { manifestsFor, type Manifests } from '../job/manifests.js';
import { withOverlay } from '../job/related.js';
import { iso, record, type Ledger } from './ledger.js';
import { noticesOfProgress, noticesOfState, releaseLeft } from './notices.js';
import type { Observed } from './observed.js';
import { blockedBy, withFirstObstacle } from './obstacle.js';
import { progressOf } from './progress.js';
import { lingering, stateOf } from './schedule.js';
import type { State } from './state.js';
import { statusOf, summarize } from './status.js';
import type { Claim, Decision, Notice, Step } from './step.js';
import { tidy } from './tidy.js';

/** How often to look again at what no watch reports: a Job's events, or a pod that is given up after a time. */
const POLL_MS = { min: 2000, max: 15_000 };

export function decide(seen: Observed): Decision {
  const observed = { ...seen, chart: withOverlay(seen.chart, seen.related) };
  const { finalizers = [], deletionTimestamp } = observed.chart.metadata;
  const isHeld = finalizers.includes(FINALIZER);
  if (deletionTimestamp && !isHeld) return { steps: [] };

  const progress = progressOf(observed);
  const ledger = record(observed, progress);
  const { obstacle } = observed;
  const unhindered = stateOf(observed, progress, ledger);
  const state = obstacle ? blockedBy(obstacle, unhindered) : unhindered;
  const decision = decisionFor(observed, state, ledger, noticesOfProgress(progress, ledger));
  // First, so that no Job runs for a HelmChart that could vanish without an uninstall.
  const holding: Step[] = isHeld || obstacle ? [] : [{ kind: 'SetFinalizers', finalizers: [...finalizers, FINALIZER] }];
  const ended = progress.kind === 'Ended' || progress.kind === 'Refused' ? ledger.attempt : undefined;
  return { ...decision, steps: [...holding, ...decision.steps], ended };
}

function decisionFor(observed: Observed, state: State, ledger: Ledger, news: Notice[]): Decision {
  const { chart, now, defaults } = observed;
  if (state.kind === 'Finished') return letGo(observed, state, ledger, news);

  const next = ledgerAfter(state, ledger, now);
  const summary = withFirstObstacle(summarize(state, next, chart), chart);
  const status = statusOf(chart, summary, next, { now, retryAt: state.kind === 'Failed' ? state.retry.at : undefined });
  const write: Step[] = digest(status) === digest(chart.status ?? {}) ? [] : [{ kind: 'SetStatus', status }];
  const notify = [...news, ...noticesOfState(observed, state, summary)].map(toStep);

  switch (state.kind) {
    case 'Due': {
      // The status write comes first. It fails if the chart was stale, and records the Job's name before it exists.
      const manifests = manifestsFor(chart, state.attempt, state.command, defaults);
      const steps = [
        ...write,
        ...creationOf(manifests),
        ...notify,
        ...tidy(observed, ledger.attempt, { ...manifests, attempt: state.attempt }).steps,
      ];
      return { steps, claim: hold(state.attempt), wakeAt: nextPoll(state.attempt, now) };
    }
    case 'Running':
      return {
        steps: write,
        claim: hold(state.attempt),
        wakeAt: state.hasStarted ? now + POLL_MS.max : nextPoll(state.attempt, now),
      };
    case 'Blocked':
      return {
        steps: [...write, ...notify],
        claim: { kind: 'HoldRelease', release: state.attempt.release },
        wakeAt: nextPoll(state.attempt, now),
      };
    case 'Superseded':
      // In this order, a crash leaves a Lost attempt, which assumes that Helm ran. That is the safe mistake.
      return { steps: [{ kind: 'DeleteJob', job: state.job, foreground: true }, ...write], claim: hold(state.attempt) };
    case 'Deployed':
    case 'Waiting':
    case 'Unmet':
      return atRest(observed, ledger, { steps: [...write, ...notify], wakeAt: state.until });
    case 'Queued':
      return atRest(observed, ledger, { steps: [...write, ...notify], claim: state.claim });
    case 'Failed':
      return atRest(observed, ledger, { steps: [...write, ...notify], wakeAt: state.retry.at });
    case 'Ignored':
    case 'AwaitingApproval':
    case 'RolledBack':
    case 'Stalled':
      return atRest(observed, ledger, { steps: [...write, ...notify] });
  }
}

/** Adds what every chart needs between attempts. */
function atRest(observed: Observed, ledger: Ledger, decision: Decision): Decision {
  const { chart, now } = observed;
  const tidying = tidy(observed, ledger.attempt);
  const wait = lingering(observed, ledger);
  const times = [
    decision.wakeAt,
    tidying.wakeAt,
    wait && (wait.until ?? now + POLL_MS.min),
    // No watch would report the deletion of its namespace or of the CRD, which must not wait for it.
    chart.metadata.deletionTimestamp ? now + POLL_MS.max : undefined,
  ].filter((time) => time !== undefined);
  return {
    steps: [...decision.steps, ...tidying.steps],
    claim: wait && ledger.attempt ? hold(ledger.attempt) : decision.claim,
    wakeAt: times.length > 0 ? Math.min(...times) : undefined,
  };
}

function creationOf({ job, configMap, secret }: Manifests): Step[] {
  const files: (Step | undefined)[] = [
    configMap && { kind: 'CreateConfigMap', configMap },
    secret && { kind: 'CreateSecret', secret },
  ];
  return [...files.filter((step) => step !== undefined), { kind: 'CreateJob', job }];
}

function hold({ release }: Attempt): Claim {
  return { kind: 'Hold', release };
}

function ledgerAfter(state: State, ledger: Ledger, now: number): Ledger {
  if (state.kind === 'Due') {
    const { attempt, isRetry } = state;
    return {
      ...ledger,
      attempt,
      failures: isRetry ? ledger.failures : undefined,
      plan: attempt.approved && ledger.plan,
      // A person's change takes the place of the upgrade that a check found due. A later check finds that again.
      release: ledger.release && {
        ...ledger.release,
        outdated: attempt.unattended ? ledger.release.outdated : undefined,
      },
    };
  }
  if (state.kind === 'Superseded') {
    return { ...ledger, attempt: { ...state.attempt, outcome: { result: 'Cancelled', at: iso(now) } } };
  }
  return state.kind === 'Deployed' ? { ...ledger, plan: undefined, failures: undefined } : ledger;
}

function letGo(
  { chart }: Observed,
  { leftBecause }: State & { kind: 'Finished' },
  { release }: Ledger,
  news: Notice[],
): Decision {
  const finalizers = (chart.metadata.finalizers ?? []).filter((name) => name !== FINALIZER);
  const notices = release && leftBecause ? [releaseLeft(keyOf(release), leftBecause)] : news;
  return { steps: [{ kind: 'SetFinalizers', finalizers }, ...notices.map(toStep)] };
}

function nextPoll({ startedAt }: Attempt, now: number): number {
  return now + Math.min(Math.max((now - Date.parse(startedAt)) / 4, POLL_MS.min), POLL_MS.max);
}

function toStep(notice: Notice): Step {
  return { kind: 'Notify', notice };
}
