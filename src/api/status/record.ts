/** The record: all that is known of a HelmChart's past, with the public and the internal part of its status joined. */
import { omit, pick } from '../objects.js';
import type { Attempt, Memory } from './memory.js';
import { migrateStatus } from './migration.js';
import type { Status } from './status.js';

export type Release = NonNullable<Status['release']> & Memory['release'];
export type RecordedPlan = NonNullable<Status['plan']> & Memory['plan'];

export interface StatusRecord
  extends Omit<Memory, 'release' | 'plan'>, Pick<Status, 'check' | 'failures' | 'history' | 'intervalStartedAt'> {
  release?: Release;
  plan?: RecordedPlan;
  /** With this, the compiler refuses a `Status` where a `StatusRecord` is meant. */
  internal?: never;
}

const INTERNAL = {
  release: ['digest', 'sourceDigest', 'outdated', 'departure'],
  plan: ['request', 'riskDigests', 'baseUid'],
} as const;

export function readRecord({ status = {} }: { status?: Status }): StatusRecord {
  const { internal, release, plan, check, failures, history, intervalStartedAt } = migrateStatus(status);
  const memory: Memory = internal ?? {};
  return {
    ...memory,
    release: release && { ...release, ...memory.release },
    plan: plan && { ...plan, ...memory.plan },
    check,
    failures,
    history,
    intervalStartedAt,
  };
}

/** The status, in today's format, with this record in place of its own. */
export function writeRecord(status: Status | undefined, record: StatusRecord): Status {
  const { release, plan, check, failures, history, intervalStartedAt, ...rest } = record;
  const internal: Memory = {
    ...rest,
    release: release && pick(release, INTERNAL.release),
    plan: plan && pick(plan, INTERNAL.plan),
  };
  return {
    ...migrateStatus(status ?? {}),
    release: release && omit(release, INTERNAL.release),
    plan: plan && omit(plan, INTERNAL.plan),
    check,
    failures,
    history,
    intervalStartedAt,
    internal,
  };
}

/** The chart, with these parts of its record changed. */
export function withRecord<T extends { status?: Status }>(chart: T, changes: StatusRecord): T & { status: Status } {
  return { ...chart, status: writeRecord(chart.status, { ...readRecord(chart), ...changes }) };
}

/** The attempt of the newest Job. */
export function latestIn({ attempt, checkAttempt }: StatusRecord): Attempt | undefined {
  return checkAttempt ?? attempt;
}

/** The record, with this as the attempt of the newest Job. */
export function withLatest(record: StatusRecord, latest: Attempt): StatusRecord {
  return latest.trigger.pending
    ? { ...record, checkAttempt: latest }
    : { ...record, attempt: latest, checkAttempt: undefined };
}
