/** The pure core: from what is observed of one HelmChart to the writes that it needs. */
import { approverOf, approves, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { FINALIZER } from '../../api/names.js';
import type { Notice } from '../../api/notifications.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, readRecord, withRecord, type StatusRecord } from '../../api/status/record.js';
import type { Status } from '../../api/status/status.js';
import { isStoredAs } from '../../job/json.js';
import { manifestsFor, type Manifests } from '../../job/manifests.js';
import { checkStaleAt } from './checks/checks.js';
import { withDeparture } from './checks/departure.js';
import { noticedBy } from './checks/edits.js';
import { cleanupOf } from './cleanup.js';
import { interpret } from './meaning.js';
import { lingering, stateOf } from './next-job.js';
import type { Observed } from './observed.js';
import { carries, progressOf, type Progress } from './progress.js';
import type { AtRest, AtWork, State } from './state.js';
import { eventsOfProgress, eventsOfState, eventsOfWatching, releaseLeft } from './status/events.js';
import { healthOf } from './status/health.js';
import { announcementsOf } from './status/incidents.js';
import { recordCancellation, recordProgress, recordStart } from './status/recording.js';
import { noticesOfRemovals } from './status/removals.js';
import { showsDrift, statusOf, summarize } from './status/status.js';
import { claimOf, type Decision, type Event, type Step } from './step.js';

/** How often to look again at what no watch reports: a Job's events, or a pod that is given up after a time. */
const POLL_MS = { min: 2000, max: 15_000 };

export function decide(seen: Observed): Decision {
  const observed = interpret(seen);
  const { finalizers = [], deletionTimestamp } = observed.chart.metadata;
  const isHeld = finalizers.includes(FINALIZER);
  if (deletionTimestamp && !isHeld) return { steps: [] };

  const progress = progressOf(observed);
  const recorded = recordProgress(observed, progress);
  const record = { ...recorded, release: withDeparture(observed, recorded), noticed: noticedBy(observed, recorded) };
  const ended = progress.kind === 'Ended' ? latestIn(record) : undefined;
  const state = stateOf(observed, progress, record);
  const decision =
    state.kind === 'Finished'
      ? letGo(observed, state, record, progress)
      : decisionFor({ ...observed, stored: seen.chart.status }, state, record, progress);
  // First, so that no Job runs for a HelmChart that could vanish without an uninstall.
  const holding: Step[] = isHeld ? [] : [{ kind: 'SetFinalizers', finalizers: [...finalizers, FINALIZER] }];
  return { ...decision, steps: [...holding, ...decision.steps], ended };
}

/** `stored` is the status before any migration. */
function decisionFor(
  observed: Observed & { stored?: Status },
  state: AtRest | AtWork,
  record: StatusRecord,
  progress: Progress,
): Decision {
  const { chart } = observed;
  const next = recordAfter(state, record, observed);
  const summary = summarize(state, next, chart);
  const work = 'attempt' in state ? atWork(observed, state, record) : atRest(observed, state, record);
  const { before = [], after = [], claim, wakeAt } = work;
  const approver = approverRemoval(chart, next);
  const cleanup = [...(work.cleanup ?? []), ...approver.cleanup];

  // The conditions are true in spite of this error, so it must not come and go with each try.
  const { blocked: earlier } = readRecord(chart);
  const blocked = earlier?.cause === 'Cleanup' && cleanup.length > 0 ? earlier : undefined;
  const health = healthOf(observed, next);
  const said = statusOf(observed, summary, next, health);
  const { incidents, notices, until } = announcementsOf(observed, said, progress);
  const { status } = withRecord({ status: said }, { incidents, blocked });
  const write: Step[] = isStoredAs(status, observed.stored) ? [] : [{ kind: 'SetStatus', status }];
  const told = [...notices, ...noticesOfRemovals(observed, progress)].map(toNotifyStep);
  const events = [
    ...eventsOfProgress(progress, record),
    ...eventsOfState(observed, state, summary),
    ...eventsOfWatching(observed, status),
  ];
  const steps = [...before, ...approver.before, ...write, ...told, ...after, ...events.map(toStep), ...cleanup];
  return { steps, claim, wakeAt: earliest([wakeAt, health.until, until]) };
}

/**
 * `approved-by` stays only beside the approval of the plan in status. If it stayed longer, the next approval without a
 * name would be credited to it. So it is removed before status shows the id of a new plan.
 */
function approverRemoval(chart: HelmChart, { plan }: StatusRecord): Record<'before' | 'cleanup', Step[]> {
  const isInUse = !!plan && plan.id === chart.status?.plan?.id && approves(chart, plan);
  const steps: Step[] =
    approverOf(chart) !== undefined && !isInUse ? [{ kind: 'RemoveApprover', isUrgent: !!plan }] : [];
  return plan ? { before: steps, cleanup: [] } : { before: [], cleanup: steps };
}

function earliest(times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}

/** What a state needs besides its status and events. The steps come `before` or `after` the write of status. */
type Work = Pick<Decision, 'claim' | 'wakeAt'> & Partial<Record<'before' | 'after' | 'cleanup', Step[]>>;

function atWork(observed: Observed, state: AtWork, record: StatusRecord): Work {
  const { chart, now, defaults } = observed;
  const { attempt } = state;
  const hold = claimOf('Hold', attempt);
  switch (state.kind) {
    case 'Due': {
      // The status write comes first. It fails if the chart was stale, and records the Job's name before it exists.
      const manifests = manifestsFor(chart, attempt, state.command, defaults);
      const { steps } = cleanupOf(observed, recordAfter(state, record, observed), manifests);
      return { after: creationOf(manifests), cleanup: steps, claim: hold, wakeAt: nextPoll(attempt, now) };
    }
    case 'Running': {
      const untold = observed.pods.filter(carries(attempt)).filter(({ isSuperseded }) => !isSuperseded);
      return {
        after: state.isOvertaken ? untold.map((pod) => ({ kind: 'EndWait', pod })) : [],
        // No Helm runs during a soak, and it may last an hour.
        claim: state.report?.phase === 'Soaking' ? claimOf('HoldRelease', attempt) : hold,
        wakeAt: earliest([state.until, state.hasStarted ? now + POLL_MS.max : nextPoll(attempt, now)]),
      };
    }
    case 'Blocked':
      return { claim: claimOf('Park', attempt), wakeAt: nextPoll(attempt, now) };
    case 'Superseded':
    case 'Withdrawn':
      // In this order, a crash leaves a Lost attempt, which assumes that Helm ran. That is the safe mistake.
      return { before: [{ kind: 'CancelJob', job: state.job }], claim: hold };
  }
}

function atRest(observed: Observed, state: AtRest, record: StatusRecord): Work {
  const { chart, now } = observed;
  const cleanup = cleanupOf(observed, record);
  const wait = lingering(observed, record);
  const latest = latestIn(record);
  const staleAt = showsDrift(chart, record) ? checkStaleAt(observed, record) : undefined;
  const times = [
    state.until,
    cleanup.wakeAt,
    staleAt && staleAt > now ? staleAt : undefined,
    wait && (wait.until ?? now + POLL_MS.min),
    // No watch would report the deletion of its namespace or of the CRD, which must not wait for it.
    chart.metadata.deletionTimestamp ? now + POLL_MS.max : undefined,
  ];
  return {
    cleanup: cleanup.steps,
    claim: wait && latest ? claimOf('Hold', latest) : state.claim,
    wakeAt: earliest(times),
  };
}

function creationOf({ job, configMap, secret }: Manifests): Step[] {
  const files: (Step | undefined)[] = [
    configMap && { kind: 'CreateConfigMap', configMap },
    secret && { kind: 'CreateSecret', secret },
  ];
  return [...files.filter((step) => step !== undefined), { kind: 'CreateJob', job }];
}

function recordAfter(state: State, record: StatusRecord, { now, predatesNullSupport }: Observed): StatusRecord {
  if (state.kind === 'Due') return recordStart(record, state, predatesNullSupport);
  if (state.kind === 'Superseded') return recordCancellation(record, state.attempt, now);
  if (state.kind === 'Withdrawn') return recordCancellation(record, state.attempt, now, state.cause);
  return state.kind === 'Deployed' ? { ...record, plan: undefined, failures: undefined } : record;
}

function letGo(
  observed: Observed,
  { leftBecause }: State & { kind: 'Finished' },
  record: StatusRecord,
  progress: Progress,
): Decision {
  const { release } = record;
  const finalizers = (observed.chart.metadata.finalizers ?? []).filter((name) => name !== FINALIZER);
  const events = [
    ...eventsOfProgress(progress, record),
    ...(release && leftBecause ? [releaseLeft(keyOf(release), leftBecause)] : []),
  ];
  const told = noticesOfRemovals(observed, progress).map(toNotifyStep);
  return { steps: [{ kind: 'SetFinalizers', finalizers }, ...told, ...events.map(toStep)] };
}

function nextPoll({ startedAt }: Attempt, now: number): number {
  return now + Math.min(Math.max((now - Date.parse(startedAt)) / 4, POLL_MS.min), POLL_MS.max);
}

function toNotifyStep(notice: Notice): Step {
  return { kind: 'Notify', notice };
}

function toStep(event: Event): Step {
  return { kind: 'CreateEvent', event };
}
