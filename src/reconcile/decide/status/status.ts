/** Says a state in the words of status. */
import { conditionIn, holdOn, looksForDrift, type HelmChart } from '../../../api/chart.js';
import type { ProgressReport } from '../../../api/runner/progress.js';
import type { Attempt } from '../../../api/status/memory.js';
import { latestIn, writeRecord, type StatusRecord } from '../../../api/status/record.js';
import type { Reason } from '../../../api/status/state-reasons.js';
import type { Condition, Status } from '../../../api/status/status.js';
import { checkStaleAt, intervalStart, periodOf } from '../checks/checks.js';
import { departureIn } from '../checks/departure.js';
import type { Observed } from '../observed.js';
import type { AtRest, AtWork } from '../state.js';
import type { Health } from './health.js';
import { cannotStart, departed, deployed, doing, drifted, explained, failure, planned, sentences } from './messages.js';
import { iso } from './recording.js';

export interface Summary {
  word:
    | 'Queued'
    | 'Running'
    | 'Blocked'
    | 'Succeeded'
    | 'Failed'
    | 'Ignored'
    | 'AwaitingApproval'
    | 'AwaitingWindow'
    | 'Held'
    | 'RolledBack'
    | 'Uninstalling';
  ready: Condition['status'];
  /** Whether the controller is at work, has given up until something changes, or has nothing to do. */
  activity: 'Reconciling' | 'Stalled' | 'Idle';
  reason: Reason;
  message: string;
  retryAt?: number;
  windowAt?: number;
}

export function summarize(state: AtRest | AtWork, record: StatusRecord, chart: HelmChart): Summary {
  if ('attempt' in state) {
    if (!state.beside) return summarizeWork(state, record);
    const remark = state.kind === 'Blocked' ? cannotStart(state.attempt, state.cause) : state.beside.remark;
    return summarize({ ...state.beside, remark }, record, chart);
  }
  const summary = summarizeRest(state, record, chart);
  if (state.kind === 'Deployed' || !state.remark) return summary;
  // It goes first, since a message may end in a command to copy.
  return { ...summary, message: sentences(state.remark, summary.message) };
}

/** Whether status has the Drifted condition. */
export function showsDrift(chart: HelmChart, record: StatusRecord): boolean {
  return looksForDrift(chart.spec) || !!departureIn(record);
}

function summarizeWork(state: AtWork, record: StatusRecord): Summary {
  switch (state.kind) {
    case 'Due':
      return running(state.attempt, record);
    case 'Running':
      return running(state.attempt, record, state.report);
    case 'Blocked':
    case 'Withdrawn': {
      const message = cannotStart(state.attempt, state.cause);
      return { word: 'Blocked', ready: 'False', activity: 'Reconciling', reason: 'JobBlocked', message };
    }
    case 'Superseded':
      return queued(`Replacing Job ${state.attempt.jobName}, which could not start`);
  }
}

function summarizeRest(state: AtRest, record: StatusRecord, chart: HelmChart): Summary {
  switch (state.kind) {
    case 'Waiting':
    case 'Queued':
      return queued(state.message);
    case 'Deployed':
      return ready(record, state.remark ?? heldRemark(chart));
    case 'Held': {
      const waits = chart.metadata.deletionTimestamp ? 'release is not uninstalled' : 'spec is not applied';
      const message = `The HelmChart is held, so its ${waits}: ${state.because}`;
      return { word: state.kind, ready: 'False', activity: 'Idle', ...explained(state.kind, message) };
    }
    case 'AwaitingWindow': {
      const why = explained(state.kind, `The upgrade waits for the window that opens at ${iso(state.opensAt)}`);
      return { word: state.kind, ready: 'False', activity: 'Reconciling', ...why, windowAt: state.opensAt };
    }
    case 'AwaitingApproval':
      return {
        word: state.kind,
        ready: 'False',
        activity: 'Reconciling',
        reason: state.kind,
        message: planned(state, chart, record),
      };
    case 'RolledBack': {
      const message = `${deployed(record)} That is a rollback to revision ${parseInt(state.to)}, and differs from the spec`;
      const held = heldRemark(chart);
      const why = held ? { reason: state.kind, message: sentences(message, held) } : explained(state.kind, message);
      return { word: state.kind, ready: 'False', activity: 'Stalled', ...why };
    }
    case 'Ignored': {
      const message = `${state.because}. ${state.isDeployed ? deployed(record) : 'This spec has not been applied.'}`;
      return {
        word: 'Ignored',
        ready: state.isDeployed ? 'True' : 'False',
        activity: 'Idle',
        reason: 'Ignored',
        message,
      };
    }
    case 'Unmet':
      return { word: 'Blocked', ready: 'False', activity: 'Reconciling', ...explained(state.reason, state.message) };
    case 'Stalled':
      return { word: 'Failed', ready: 'False', activity: 'Stalled', ...explained(state.reason, state.message) };
    case 'Failed': {
      const { at, isSlow, notBecause } = state.retry;
      const { reason, message } = failure(state.job);
      const outlook = isSlow
        ? 'It is tried again now and then, in case the cause has gone.'
        : notBecause && `It is not retried: ${notBecause}.`;
      const activity = outlook ? 'Stalled' : 'Reconciling';
      return { word: 'Failed', ready: 'False', activity, reason, message: sentences(message, outlook), retryAt: at };
    }
  }
}

function heldRemark(chart: HelmChart): string | undefined {
  const because = holdOn(chart);
  return because && sentences(`The HelmChart is held: ${because}`);
}

/** Without `health`, that condition stays as it is. */
export function statusOf(
  observed: Pick<Observed, 'chart' | 'now' | 'defaults'>,
  summary: Summary,
  record: StatusRecord,
  { verdict: healthy }: Health = { verdict: conditionIn(observed.chart.status, 'Healthy') },
): Status {
  const { chart, now } = observed;
  const { generation } = chart.metadata;
  const condition = (
    type: string,
    status: Condition['status'],
    why: { reason: string; message: string },
  ): Condition => {
    const before = chart.status?.conditions?.find((old) => old.type === type && old.status === status);
    const lastTransitionTime = before?.lastTransitionTime ?? iso(now).replace(/\.\d+/, '');
    return {
      type,
      status,
      reason: why.reason,
      message: why.message,
      observedGeneration: generation,
      lastTransitionTime,
    };
  };
  const flag = (type: string, holds: boolean): Condition =>
    holds ? condition(type, 'True', summary) : condition(type, 'False', { ...summary, message: '' });
  // A pipeline that polls must not miss a failure just because its retry is under way.
  const isRetrying =
    summary.activity === 'Reconciling' && !!record.failures && latestIn(record)?.generation === generation;
  const earlier = chart.status?.conditions?.find(({ type, status }) => type === 'Failed' && status === 'True');
  const hasFailed = summary.word === 'Failed';
  const isStale = now >= (checkStaleAt(observed, record) ?? Infinity);
  const drift = showsDrift(chart, record) ? drifted(record, isStale) : undefined;
  const intervalStartedAt = periodOf(observed) ? intervalStart(record) : undefined;

  return {
    ...writeRecord({}, { ...record, intervalStartedAt }),
    observedGeneration: generation,
    status: summary.word,
    jobName: record.attempt?.jobName,
    nextRetryAt: summary.retryAt ? iso(summary.retryAt) : undefined,
    nextWindowAt: summary.windowAt ? iso(summary.windowAt) : undefined,
    conditions: [
      condition('Ready', summary.ready, summary),
      flag('Reconciling', summary.activity === 'Reconciling'),
      flag('Stalled', summary.activity === 'Stalled'),
      isRetrying && earlier && !hasFailed ? condition('Failed', 'True', earlier) : flag('Failed', hasFailed),
      ...(drift ? [condition('Drifted', drift.status, drift)] : []),
      ...(healthy ? [condition('Healthy', healthy.status, healthy)] : []),
    ],
  };
}

/** For a chart whose spec has been applied. It is Ready unless the release has been found to be something else. */
function ready(record: StatusRecord, remark: string | undefined): Summary {
  const { error, warning } = record.check ?? {};
  const departure = departureIn(record);
  if (departure) return { word: 'Failed', ready: 'False', activity: 'Stalled', ...departed(departure, record) };
  const ofCheck = error ? `The last check failed: ${error}` : warning;
  return {
    word: 'Succeeded',
    ready: 'True',
    activity: 'Idle',
    reason: 'Deployed',
    message: sentences(deployed(record), remark ?? ofCheck),
  };
}

function running(attempt: Attempt, { failures }: StatusRecord, report?: ProgressReport): Summary {
  const job = `Job ${attempt.jobName} is ${doing(attempt)}${failures ? `, attempt ${failures + 1}` : ''}`;
  const message = report && report.phase !== 'Working' ? `${job}. ${report.phase}: ${report.message}` : job;
  const common = { ready: 'Unknown', activity: 'Reconciling', message } as const;
  return attempt.action === 'Uninstall'
    ? { ...common, word: 'Uninstalling', reason: 'Uninstalling' }
    : { ...common, word: 'Running', reason: 'JobRunning' };
}

function queued(message: string): Summary {
  return { word: 'Queued', ready: 'Unknown', activity: 'Reconciling', reason: 'Queued', message };
}
