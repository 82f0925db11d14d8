/** Which check a HelmChart at rest gets, and when. */
import { holdOn, looksForDrift } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import type { Attempt, Trigger } from '../../../api/status/memory.js';
import { latestIn, type StatusRecord } from '../../../api/status/record.js';
import type { FetchedChart } from '../../../api/status/status.js';
import { intervalOf } from '../../../job/defaults.js';
import { digest } from '../../../job/digest.js';
import { mayMove, parseSource } from '../../../job/source/source.js';
import { InvalidInput, orInvalid } from '../../../job/validation/invalid.js';
import { appliedBy, applyGoal, inputsOf, withTrigger, type Goal } from '../goal.js';
import type { Observed } from '../observed.js';
import type { AtRest } from '../state.js';
import { departureIn, knowsRecord } from './departure.js';
import { nextInSeries } from './edits.js';

type Clock = Pick<Observed, 'chart' | 'defaults'>;

const MAX_JITTER = 0.1;
/** What a check may take, from its place in line to its result, before the one before it counts as stale. */
const LEEWAY_MS = 60_000;

/** Undefined if the chart has no `interval`, or no check could tell anything in this state. */
export function checkGoal(observed: Observed, state: AtRest, record: StatusRecord): Goal | undefined {
  const { chart } = observed;
  const { attempt: last } = record;
  if (!last || !periodOf(observed) || chart.metadata.deletionTimestamp) return undefined;
  if (!mayFindAnything(observed, record)) return undefined;
  const applied = orInvalid(() => applyGoal(observed, record));
  if (applied instanceof InvalidInput) return undefined;
  const trigger = checkTrigger(observed, record, last);
  const check = { ...applied, action: 'Check', trigger } as const;
  if (state.kind === 'Deployed') return { ...check, base: inputsOf(check) };

  if (!leavesReleaseAlone(state) || keyOf(last.release) !== keyOf(check.release)) return undefined;
  const awaited = sourceMayMove(observed) && trigger.cause === 'Interval' ? awaitedChart(state, record) : undefined;
  if (!awaited && !record.release?.digest) return undefined;
  return withTrigger({ ...check, base: appliedBy(chart, last) }, { pending: { ...awaited } });
}

/** A check that runs early looks for drift only, and does not put off the next one that is due. */
function checkTrigger(observed: Observed, record: StatusRecord, last: Attempt): Trigger {
  const { outcome, trigger } = latestIn(record) ?? last;
  const isEarly = outcome ? observed.now < checkDueAt(observed, record) : trigger.cause === 'Drift';
  // Whoever asked for a rollback is handling an incident, and may be editing objects on purpose.
  const onlyReports = !!holdOn(observed.chart) || last.action === 'Rollback' || undefined;
  return {
    cause: isEarly ? 'Drift' : 'Interval',
    series: nextInSeries(record),
    onlyReports,
    specDigest: last.trigger.specDigest,
  };
}

/** An `interval` after the last Job. Retries do not put it off, or a chart that keeps failing would never be checked. */
export function checkDueAt(observed: Clock, record: StatusRecord): number {
  const { jobName = '', outcome, trigger } = latestIn(record) ?? {};
  // A check that has only deleted an old Job, to fit under a quota, is still due.
  const hasMadeRoom = outcome?.result === 'Cancelled' && outcome.reason === 'JobRejected';
  if (trigger?.cause === 'Interval' && hasMadeRoom) return 0;
  // Charts that were applied together drift apart, and by the same amount whenever this is computed.
  const jitter = MAX_JITTER * (parseInt(digest(jobName).slice(0, 4), 16) / 0x10000);
  return Date.parse(intervalStart(record) ?? '') + Math.ceil((periodOf(observed) ?? Infinity) * (1 + jitter));
}

/** Undefined while the Job that begins a new interval runs. */
export function intervalStart(record: StatusRecord): string | undefined {
  return record.intervalStartedAt ?? latestIn(record)?.outcome?.at;
}

/** Whether a check should have ended long ago. */
export function isCheckOverdue(observed: Clock & Pick<Observed, 'now' | 'live'>, record: StatusRecord): boolean {
  const attempt = latestIn(record);
  if (!attempt || !record.release?.digest || !periodOf(observed) || observed.chart.status?.status === 'Ignored')
    return false;
  if (!mayFindAnything(observed, record)) return false;
  const startedAt = attempt.action === 'Check' ? Date.parse(attempt.startedAt) : Infinity;
  return observed.now > (attempt.outcome ? checkDueAt(observed, record) : startedAt) + 5 * LEEWAY_MS;
}

/** When the last check's result is too old to go by: a whole check has been missed since. */
export function checkStaleAt(observed: Clock, { check }: StatusRecord): number | undefined {
  const period = periodOf(observed);
  return check && period && Date.parse(check.at) + 2 * period + LEEWAY_MS;
}

/** False if the watch on Helm's records already tells all that a check could. */
function mayFindAnything(observed: Clock & Pick<Observed, 'live'>, record: StatusRecord): boolean {
  const { chart, live } = observed;
  const isVouchedFor = !!live?.records && knowsRecord(chart, record) && !departureIn(record) && !record.check?.error;
  return !isVouchedFor || looksForDrift(chart.spec) || sourceMayMove(observed);
}

function sourceMayMove({ chart, defaults }: Clock): boolean {
  return orInvalid(() => mayMove(parseSource(chart.spec, defaults.stableRepoUrl))) === true;
}

/** The chart's `interval` in milliseconds, if it has one. */
export function periodOf({ chart, defaults }: Clock): number | undefined {
  const seconds = orInvalid(() => intervalOf(chart.spec, defaults));
  return typeof seconds === 'number' ? 1000 * seconds : undefined;
}

/** The states in which a release stays as it is for a long time, although it is not at the spec. */
function leavesReleaseAlone(state: AtRest): boolean {
  if (state.kind === 'Unmet') return state.reason.startsWith('Dependency');
  return ['AwaitingApproval', 'AwaitingWindow', 'Held', 'RolledBack', 'Failed'].includes(state.kind);
}

/** The chart that any other in the source would replace. */
function awaitedChart(state: AtRest, { release }: StatusRecord): FetchedChart | undefined {
  if (state.kind === 'AwaitingApproval') {
    const { chartVersion, chartDigest, commit } = state.plan;
    // The plan of an edit must stay as it is, so that the edit can be approved without a newer chart.
    const isOnlyAnEdit = chartVersion === release?.chartVersion && commit === release.commit && !release.outdated;
    return isOnlyAnEdit ? undefined : { chartVersion, chartDigest, commit };
  }
  if (state.kind !== 'Failed' || state.job.action === 'Rollback') return undefined;
  const { tried, reason } = state.job.outcome;
  const withdrawn = reason === 'ChartNotFound' ? release?.chartVersion : undefined;
  return tried ?? (withdrawn ? { chartVersion: withdrawn, commit: release?.commit } : undefined);
}
