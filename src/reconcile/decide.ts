/** The pure core: from what is observed of one HelmChart to the writes that it needs. */
import { keyOf } from '../api/chart.js';
import { FINALIZER } from '../api/names.js';
import type { Attempt } from '../api/status.js';
import { digest } from '../job/digest.js';
import { manifestsFor } from '../job/manifests.js';
import { iso, record, type Ledger } from './ledger.js';
import { noticesOfProgress, noticesOfState, releaseLeft } from './notices.js';
import type { Observed } from './observed.js';
import { progressOf } from './progress.js';
import { stateOf, type State } from './state.js';
import { statusOf, summarize } from './status.js';
import type { Notice, Plan, Step } from './step.js';
import { tidy } from './tidy.js';

/** How often to look again at what no watch reports: a Job's events, or a pod that is given up after a time. */
const POLL_MS = { min: 2000, max: 15_000 };

export function decide(observed: Observed): Plan {
  const { chart, now } = observed;
  const { finalizers = [], deletionTimestamp } = chart.metadata;
  if (!finalizers.includes(FINALIZER)) {
    const steps: Step[] = deletionTimestamp ? [] : [{ kind: 'SetFinalizers', finalizers: [...finalizers, FINALIZER] }];
    return { steps, slot: 'None' };
  }

  const progress = progressOf(observed);
  const ledger = record(chart.status ?? {}, progress, now);
  const state = stateOf(observed, progress, ledger);
  return planFor(observed, state, ledger, noticesOfProgress(progress, ledger));
}

function planFor(observed: Observed, state: State, ledger: Ledger, news: Notice[]): Plan {
  const { chart, now, defaults } = observed;
  if (state.kind === 'Finished') return letGo(observed, state, ledger, news);

  const next = ledgerAfter(state, ledger, now);
  const summary = summarize(state, next);
  const status = statusOf(chart, summary, next, { now, retryAt: state.kind === 'Failed' ? state.retryAt : undefined });
  const write: Step[] = digest(status) === digest(chart.status ?? {}) ? [] : [{ kind: 'SetStatus', status }];
  const notify = [...news, ...noticesOfState(observed, state, summary)].map(toStep);

  switch (state.kind) {
    case 'Due': {
      // The status write comes first. It fails if the chart was stale, and records the Job's name before it exists.
      const manifests = manifestsFor(chart, state.attempt, state.command, defaults);
      const { job, configMap } = manifests;
      const create: Step[] = [
        ...(configMap ? [{ kind: 'CreateConfigMap', configMap } as const] : []),
        { kind: 'CreateJob', job },
      ];
      const steps = [...write, ...create, ...notify, ...tidy(observed, ledger.attempt, manifests).steps];
      return { steps, slot: 'Hold', wakeAt: nextPoll(state.attempt, now) };
    }
    case 'Running':
      return {
        steps: write,
        slot: 'Hold',
        wakeAt: state.hasStarted ? now + POLL_MS.max : nextPoll(state.attempt, now),
      };
    case 'Blocked':
      return { steps: [...write, ...notify], slot: 'Hold', wakeAt: nextPoll(state.attempt, now) };
    case 'Superseded':
      // In this order, a crash leaves a Lost attempt, which assumes that Helm ran. That is the safe mistake.
      return { steps: [{ kind: 'DeleteJob', job: state.job, foreground: true }, ...write], slot: 'Hold' };
    case 'Draining':
      return atRest({ slot: 'Hold', wakeAt: state.until ?? now + POLL_MS.min });
    case 'Queued':
      return atRest({ slot: 'Wait' });
    case 'Failed':
      return atRest({ slot: 'None', wakeAt: state.retryAt });
    case 'Deployed':
    case 'Ignored':
    case 'Invalid':
      return atRest({ slot: 'None' });
  }

  function atRest({ slot, wakeAt }: Omit<Plan, 'steps'>): Plan {
    const tidying = tidy(observed, ledger.attempt);
    const times = [wakeAt, tidying.wakeAt].filter((time) => time !== undefined);
    return {
      steps: [...write, ...notify, ...tidying.steps],
      slot,
      wakeAt: times.length ? Math.min(...times) : undefined,
    };
  }
}

function ledgerAfter(state: State, ledger: Ledger, now: number): Ledger {
  if (state.kind === 'Due') {
    return { ...ledger, attempt: state.attempt, failures: state.isRetry ? ledger.failures : undefined };
  }
  if (state.kind === 'Superseded') {
    return { ...ledger, attempt: { ...state.attempt, outcome: { result: 'Cancelled', at: iso(now) } } };
  }
  return ledger;
}

function letGo(
  { chart }: Observed,
  { leftBecause }: State & { kind: 'Finished' },
  { release }: Ledger,
  news: Notice[],
): Plan {
  const finalizers = (chart.metadata.finalizers ?? []).filter((name) => name !== FINALIZER);
  const notices = release && leftBecause ? [releaseLeft(keyOf(release), leftBecause)] : news;
  return { steps: [{ kind: 'SetFinalizers', finalizers }, ...notices.map(toStep)], slot: 'None' };
}

function nextPoll({ startedAt }: Attempt, now: number): number {
  return now + Math.min(Math.max((now - Date.parse(startedAt)) / 4, POLL_MS.min), POLL_MS.max);
}

function toStep(notice: Notice): Step {
  return { kind: 'Notify', notice };
}
