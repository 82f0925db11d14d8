/**
 * What people are told. Status remembers each incident that has been announced, and is written before anything is sent,
 * so neither a retry nor a restart announces one again.
 */
import { conditionIn, type HelmChart } from '../../../api/chart.js';
import { INCIDENTS, type IncidentKind, type Notice } from '../../../api/notifications.js';
import { makesRevision } from '../../../api/runner/request.js';
import type { Attempt, Incident } from '../../../api/status/memory.js';
import { readRecord } from '../../../api/status/record.js';
import type { Condition, Status } from '../../../api/status/status.js';
import type { Observed } from '../observed.js';
import type { Progress } from '../progress.js';
import { deployed } from './messages.js';
import { iso } from './recording.js';
import { identified } from './removals.js';

type Ended = Progress & { kind: 'Ended' };

interface Rule {
  /** The condition that tells of it. */
  type: string;
  begins: (condition: Condition, status: Status) => boolean;
  ends: (condition: Condition, status: Status, incident: Incident) => boolean;
}

const incidentsIn = (status?: Status): Incident[] => readRecord({ status }).incidents ?? [];

const isFailed = (status: Status): boolean => conditionIn(status, 'Failed')?.status === 'True';

/** Whether the pods of a rollout that has failed are still there. People have been told of those. */
const hasFailedRollout = (status: Status): boolean =>
  conditionIn(status, 'Failed')?.reason === 'WorkloadNotReady' && !readRecord({ status }).attempt?.outcome?.rolledBack;

const RULES: Record<IncidentKind, Rule> = {
  failed: {
    type: 'Ready',
    // A release that someone else has changed is announced as drift.
    begins: ({ reason }, status) =>
      (isFailed(status) || reason === 'JobBlocked') && !/^Release(Changed|Missing)$/.test(reason),
    ends: ({ status }) => status === 'True',
  },
  awaitingApproval: {
    type: 'Ready',
    begins: ({ reason }) => reason === 'AwaitingApproval',
    ends: (_, status, { plan }) => status.plan?.id !== plan || readRecord({ status }).attempt?.approved?.id === plan,
  },
  unhealthy: {
    type: 'Healthy',
    begins: ({ status, reason }, whole) =>
      status === 'False' && !(reason === 'WorkloadUnavailable' && hasFailedRollout(whole)),
    ends: ({ status }) => status === 'True',
  },
  drifted: {
    type: 'Drifted',
    begins: ({ status }) => status === 'True',
    // An upgrade that has succeeded has set the objects right.
    ends: ({ status, reason }, whole) =>
      status === 'False' || (reason === 'NotChecked' && whole.status === 'Succeeded'),
  },
};

export interface Announcements {
  incidents?: Incident[];
  notices: Notice[];
  /** When a change of health will have lasted long enough. */
  until?: number;
}

export function announcementsOf(observed: Observed, status: Status, progress: Progress): Announcements {
  const { chart, defaults, now } = observed;
  if (defaults.notifications.length === 0) return { notices: [] };
  const ended = progress.kind === 'Ended' ? progress : undefined;
  const health = conditionIn(status, 'Healthy');
  const steadyAt = Date.parse(health?.lastTransitionTime ?? '') + 1000 * defaults.notificationDelay;
  const turns = INCIDENTS.map((kind) => turnOf(kind, status, now));
  const waiting = turns.find(({ kind, over, begun }) => kind === 'unhealthy' && (over || begun) && now < steadyAt);
  const taken = turns.filter((turn) => turn !== waiting);
  const [over, begun] = [taken.flatMap((turn) => turn.over ?? []), taken.flatMap((turn) => turn.begun ?? [])];
  const open = incidentsIn(status).filter((each) => !over.includes(each));

  const notices = [
    ...goodNews(status, over, ended && deployedBy(ended, chart.status)),
    ...begun.map(({ kind }) => ({ ...describeIncident(status, kind), events: [kind as IncidentKind], ends: [] })),
    ...repairs(status, [...over, ...open, ...begun], ended?.attempt),
  ];
  const incidents = [...open, ...begun];
  return {
    incidents: incidents.length > 0 ? incidents : undefined,
    notices: notices.map((notice) => identified(chart, notice, now)),
    until: waiting && steadyAt,
  };
}

/** One may end and the next begin at once, as when a plan is replaced. */
function turnOf(
  kind: IncidentKind,
  status: Status,
  now: number,
): { kind: IncidentKind; over?: Incident; begun?: Incident } {
  const { type, begins, ends } = RULES[kind];
  const [condition, known] = [conditionIn(status, type), incidentsIn(status).find((each) => each.kind === kind)];
  if (known && condition && !ends(condition, status, known)) return { kind };
  const plan = kind === 'awaitingApproval' ? status.plan?.id : undefined;
  return {
    kind,
    over: known,
    begun: condition && begins(condition, status) ? { kind, since: iso(now), plan } : undefined,
  };
}

/** The incidents that are not over, as they would be announced now. */
export function standingNotices(chart: HelmChart): { chart: HelmChart; notice: Notice }[] {
  return INCIDENTS.flatMap((kind) => {
    const at = incidentsIn(chart.status).find((each) => each.kind === kind)?.since;
    return at
      ? { chart, notice: { ...describeIncident(chart.status, kind), id: '', at, events: [kind], ends: [] } }
      : [];
  });
}

function describeIncident(status: Status | undefined, kind: string): Pick<Notice, 'reason' | 'message'> {
  // While a retry runs, only this condition still has the cause.
  const type = kind === 'failed' && status && isFailed(status) ? 'Failed' : RULES[kind as IncidentKind].type;
  const { reason = '', message = '' } = conditionIn(status, type) ?? {};
  return { reason, message };
}

/** One notice for all that has come right at once. */
function goodNews(status: Status, over: Incident[], deployment: Attempt | undefined): Omit<Notice, 'id' | 'at'>[] {
  const mended = over.map(({ kind }) => kind).filter((kind) => kind !== 'awaitingApproval');
  if (!deployment && over.length === 0) return [];
  const events = [
    ...(mended.length > 0 ? (['recovered'] as const) : []),
    ...(deployment ? (['deployed'] as const) : []),
  ];
  const message = `${mended.length > 0 ? `It is no longer ${mended.join(' or ')}. ` : ''}${deployed(readRecord({ status }))}`;
  const reason = deployment?.action === 'Rollback' ? 'RolledBack' : 'Deployed';
  return [{ events, ends: over, reason, message }];
}

/** A Job that finds nothing to do, as after a restore, has deployed nothing, unless a Job whose result was lost has. */
function deployedBy({ attempt, result: { failure, report } }: Ended, before: Status | undefined): Attempt | undefined {
  if (failure || !makesRevision(attempt) || report?.kind === 'Superseded') return undefined;
  const isUnheardOf = !!before?.release && before.release.revision !== report?.deployed?.revision;
  return report?.kind !== 'Unchanged' || isUnheardOf ? attempt : undefined;
}

/** Drift that one check has found and repaired is over before it has begun. The rest of a series is the same incident. */
function repairs(status: Status, known: Incident[], ended: Attempt | undefined): Omit<Notice, 'id' | 'at'>[] {
  const { corrected, objects = [] } = status.check?.drift ?? {};
  const isNews =
    ended?.action === 'Check' && !ended.trigger.series?.undoneRepairs && !known.some(({ kind }) => kind === 'drifted');
  return corrected && isNews
    ? [{ events: ['drifted'], ends: [], reason: 'DriftCorrected', message: `Repaired ${objects.join('; ')}` }]
    : [];
}
