/** The Healthy condition: how the release's workloads are now. */
import { conditionIn, placeOf } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import { ACTIONS } from '../../../api/runner/actions.js';
import type { StatusRecord } from '../../../api/status/record.js';
import { hasSecretValues } from '../../../job/related.js';
import { isDeployed, nameOfWorkload, shownName, type Workload } from '../../../workloads/summary.js';
import type { Live, Observed } from '../observed.js';
import type { Verdict } from './messages.js';

/** How long a rollout may make no progress. It is a Deployment's default, and the other kinds have none. */
const ROLLOUT_MS = 600_000;
/** The report of a Job may overtake the watch's news of what that Job has created. */
const WATCH_LAG_MS = 2000;
const MAX_NAMED = 5;

export interface Health {
  /** Absent if there is no release. */
  verdict?: Verdict;
  /** When it may change although nothing else does. */
  until?: number;
}

export function healthOf(observed: Observed, record: StatusRecord): Health {
  const { chart, live } = observed;
  // A HelmChart that was restored, or that adopts a release, may wait long before status has that release.
  const release = record.release ?? (record.plan?.replaces ? placeOf(chart) : undefined);
  if (!live || !release) return {};
  const before = conditionIn(chart.status, 'Healthy');
  if (live.isForeign && record.release?.departure) return {};
  const isUnseen = live.isForeign || live.watches.some(({ state }) => state === 'Pending');
  if (isUnseen || live.release !== keyOf(release)) return { verdict: before };
  return judge({ ...observed, live }, record, release.namespace, before);
}

function judge(
  { chart, related, live, now }: Observed & { live: Live },
  record: StatusRecord,
  namespace: string,
  before: Verdict | undefined,
): Health {
  const nameOf = (workload: Workload): string =>
    shownName(workload, record.release, hasSecretValues(chart.spec, related));
  const { gone, until, isInDoubt } = goneFrom(live, record, now);
  const lacking = live.workloads.filter(({ lack }) => lack);
  const rolling = lacking.filter(({ rollingSince = -Infinity }) => now < rollingSince + ROLLOUT_MS);
  const times = [...rolling.map(({ rollingSince = 0 }) => rollingSince + ROLLOUT_MS), ...(until ? [until] : [])];
  const as = (status: Verdict['status'], reason: string, texts: string[]): Health => ({
    verdict: { status, reason, message: listed(texts) },
    until: times.length > 0 ? Math.min(...times) : undefined,
  });

  // A workload that is rolling out neither begins nor ends a fault.
  const faulty = before?.status === 'False' ? lacking : lacking.filter((each) => !rolling.includes(each));
  const faults = faulty.map((each) => `${nameOf(each)}: ${each.lack}`);
  if (gone.length > 0)
    return as('False', 'WorkloadMissing', [...gone.map((name) => `${name} does not exist`), ...faults]);
  if (faults.length > 0) return as('False', 'WorkloadUnavailable', faults);
  const notWatched = whyNotWatched(live, namespace);
  if (notWatched) return as('Unknown', 'NotWatched', [notWatched]);
  if (isInDoubt && before?.status === 'False') return { verdict: before, until };
  const rollouts = rolling.map(
    (each) => `${nameOf(each)} is rolling out${each.isDown ? ', and has no pod available' : ''}`,
  );
  if (rolling.length > 0) return as(statusDuring(rolling, before), 'RollingOut', rollouts);
  if (until) return { verdict: before, until };
  return as('True', live.workloads.length > 0 ? 'WorkloadsAvailable' : 'NoWorkloads', []);
}

/** A release stays healthy through a rollout only while each workload has a pod that serves. */
function statusDuring(rolling: Workload[], before: Verdict | undefined): Verdict['status'] {
  return before?.status === 'True' && !rolling.some(({ isDown }) => isDown) ? 'True' : 'Unknown';
}

/**
 * Status lists the workloads of its own revision, which may no longer be the one that is live. One that is absent
 * `isInDoubt` while a Job may be about to create it, or to drop it from the release.
 */
function goneFrom(
  { gone, records = [], workloads }: Live,
  { attempt, checkAttempt, release }: StatusRecord,
  now: number,
): { gone: string[]; until?: number; isInDoubt?: boolean } {
  const isChanging = !!attempt && !checkAttempt && ACTIONS[attempt.action].changesRelease;
  const names = workloads.map(nameOfWorkload);
  const absent = (release?.workloads ?? []).filter((name) => !names.includes(name));
  if (isChanging && !attempt.outcome) return { gone: [], isInDoubt: absent.length > 0 };
  if (records.filter(isDeployed).some(({ revision }) => revision > (release?.revision ?? 0))) return { gone: [] };
  const until = isChanging ? Date.parse(attempt.outcome?.at ?? '') + WATCH_LAG_MS : 0;
  return now < until && absent.length > 0
    ? { gone: [], until, isInDoubt: true }
    : { gone: gone.filter((name) => absent.includes(name)) };
}

function whyNotWatched({ watches }: Live, namespace: string): string | undefined {
  const missing = watches.filter(({ state }) => state !== 'Synced');
  const rights = `list and watch ${missing.map(({ kind }) => `${kind.toLowerCase()}s.apps`).join(', ')}`;
  if (missing.length === 0) return undefined;
  return missing[0]?.state === 'Forbidden'
    ? `The controller lacks the right to ${rights} in the namespace ${namespace}`
    : `The controller does not watch the namespace ${namespace}. It needs the right to ${rights} there, which the value workloads.namespaces of its chart gives`;
}

function listed(texts: string[]): string {
  const more = texts.length > MAX_NAMED ? [`and ${texts.length - MAX_NAMED} more`] : [];
  return [...texts.toSorted().slice(0, MAX_NAMED), ...more].join('; ');
}
