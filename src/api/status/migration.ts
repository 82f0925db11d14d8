/** Reads the status that release 0.1.0 and earlier commits stored. They kept the controller's memory among the public fields of status. */
import { omit, pick } from '../objects.js';
import type { Attempt, Memory, Trigger } from './memory.js';
import type { FetchedChart, Status } from './status.js';

type FlaggedAttempt = Omit<Attempt, 'trigger'> &
  Pick<Trigger, 'planFirst' | 'repeats' | 'onlyReports'> & {
    held?: string;
    unattended?: boolean;
    urgent?: boolean;
    round?: number;
    undone?: number;
    intervalFrom?: string;
    failingSince?: string;
    follows?: FlaggedAttempt;
    awaits?: FetchedChart;
  };

type FlatStatus = Status &
  Pick<Memory, 'noticed' | 'incidents' | 'blocked'> & {
    attempt?: FlaggedAttempt;
    release?: Memory['release'];
    plan?: Memory['plan'];
  };

/** A status of any format, in today's. */
export function migrateStatus(stored: FlatStatus): Status {
  const { attempt: latest, noticed, incidents, blocked, release, plan, ...status } = stored;
  if (stored.internal || !(latest ?? release ?? incidents ?? blocked)) return stored;
  const main = latest?.follows ?? latest;
  const internal: Memory = {
    attempt: main && migrateAttempt(main),
    checkAttempt: latest?.follows && migrateAttempt(latest),
    release: release && pick(release, ['digest', 'sourceDigest', 'outdated', 'departure']),
    plan: plan && pick(plan, ['request', 'riskDigests']),
    noticed,
    incidents,
    blocked,
    predatesNullSupport: latest && true,
  };
  return {
    ...status,
    release: release && omit(release, ['digest', 'sourceDigest', 'outdated', 'departure']),
    // `removals` was a digest of the data to delete, which `changes` names too.
    plan: plan && omit(plan, ['request', 'riskDigests', 'removals']),
    intervalStartedAt: latest && intervalStartOf(latest),
    internal,
  };
}

/** An attempt of any format, in today's. A Job keeps the one that it was created with. */
export function migrateAttempt(stored: Attempt | FlaggedAttempt): Attempt {
  if ((stored as Attempt).trigger) return stored as Attempt;
  const old = stored as FlaggedAttempt;
  const { planFirst, repeats, held, onlyReports, round, undone = 0, follows, awaits } = old;
  const trigger: Trigger = {
    cause: causeOf(old),
    planFirst,
    repeats,
    standingRollback: held,
    onlyReports: onlyReports ?? (follows?.action === 'Rollback' || undefined),
    series: round ? { checks: round, undoneRepairs: undone } : undefined,
    pending: follows && { ...awaits },
  };
  const identity = pick(old, ['number', 'jobName', 'action', 'generation', 'release', 'startedAt']);
  const inputs = pick(old, ['digest', 'sourceDigest', 'accessDigest', 'run', 'rollback', 'base']);
  const approved = old.approved && omit(old.approved, ['removals', 'mayRisk']);
  // Both reasons are always retried, and lead to a new plan.
  const outcome = old.outcome?.reason === 'ApprovalRequired' ? { ...old.outcome, reason: 'PlanOutdated' } : old.outcome;
  return { ...identity, ...inputs, trigger, approved, outcome };
}

function intervalStartOf({ intervalFrom, failingSince, outcome }: FlaggedAttempt): string | undefined {
  return intervalFrom ?? (outcome?.result === 'Succeeded' ? undefined : failingSince);
}

function causeOf({ action, urgent, unattended, intervalFrom }: FlaggedAttempt): Trigger['cause'] {
  if (action === 'Rollback') return 'Rollback';
  if (action === 'Uninstall') return 'Deletion';
  if (action === 'Check') return intervalFrom ? 'Drift' : 'Interval';
  if (urgent) return 'Run';
  return unattended ? 'Check' : 'Edit';
}
