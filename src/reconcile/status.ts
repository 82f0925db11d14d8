/** Says a state in the words of status. */
import { keyOf, type HelmChart } from '../api/chart.js';
import { FAILURE_REASONS, isFailureReason, STATE_REASONS, type Reason, type ReasonInfo } from '../api/reasons.js';
import type { Attempt, Condition, Place, Status } from '../api/status.js';
import { iso, type Ledger } from './ledger.js';
import type { State } from './state.js';

export interface Summary {
  word: 'Queued' | 'Running' | 'Blocked' | 'Succeeded' | 'Failed' | 'Ignored' | 'Uninstalling';
  ready: Condition['status'];
  /** Whether the controller is at work, has given up until something changes, or has nothing to do. */
  activity: 'Reconciling' | 'Stalled' | 'Idle';
  reason: Reason;
  message: string;
}

const REASONS: Record<Reason, ReasonInfo> = { ...STATE_REASONS, ...FAILURE_REASONS };

export function summarize(state: Exclude<State, { kind: 'Finished' }>, ledger: Ledger): Summary {
  switch (state.kind) {
    case 'Due':
    case 'Running':
      return running(state.attempt, ledger);
    case 'Blocked': {
      const message = `Job ${state.attempt.jobName} cannot start: ${state.cause}`;
      return { word: 'Blocked', ready: 'False', activity: 'Reconciling', reason: 'JobBlocked', message };
    }
    case 'Superseded':
      return queued(`Replacing Job ${state.attempt.jobName}, which could not start`);
    case 'Waiting':
    case 'Queued':
      return queued(state.message);
    case 'Deployed':
      return { word: 'Succeeded', ready: 'True', activity: 'Idle', reason: 'Deployed', message: deployed(ledger) };
    case 'Ignored': {
      const message = `${state.because}. ${state.isDeployed ? deployed(ledger) : 'This spec has not been applied.'}`;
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
      const { reason, message } = failure(ledger);
      const activity = state.retry.at ? 'Reconciling' : 'Stalled';
      const notRetried = state.retry.notBecause && `It is not retried: ${state.retry.notBecause}.`;
      return { word: 'Failed', ready: 'False', activity, reason, message: sentences(message, notRetried) };
    }
  }
}

export function statusOf(
  chart: HelmChart,
  summary: Summary,
  ledger: Ledger,
  times: { now: number; retryAt?: number },
): Status {
  const { generation } = chart.metadata;
  const condition = (
    type: string,
    status: Condition['status'],
    why: { reason: string; message: string },
  ): Condition => {
    const before = chart.status?.conditions?.find((old) => old.type === type && old.status === status);
    const lastTransitionTime = before?.lastTransitionTime ?? iso(times.now).replace(/\.\d+/, '');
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
    summary.activity === 'Reconciling' && !!ledger.failures && ledger.attempt?.generation === generation;
  const earlier = chart.status?.conditions?.find(({ type, status }) => type === 'Failed' && status === 'True');
  const hasFailed = summary.word === 'Failed';

  return {
    ...ledger,
    observedGeneration: generation,
    status: summary.word,
    jobName: ledger.attempt?.jobName,
    nextRetryAt: times.retryAt ? iso(times.retryAt) : undefined,
    conditions: [
      condition('Ready', summary.ready, summary),
      flag('Reconciling', summary.activity === 'Reconciling'),
      flag('Stalled', summary.activity === 'Stalled'),
      isRetrying && earlier && !hasFailed ? condition('Failed', 'True', earlier) : flag('Failed', hasFailed),
    ],
  };
}

export function deployed({ release, attempt }: Ledger): string {
  const revision = release?.revision ? ` at revision ${release.revision}, chart version ${release.chartVersion}` : '';
  return sentences(`Release ${release && keyOf(release)} is deployed${revision}`, attempt?.outcome?.message);
}

export function failure({ attempt }: Ledger): Pick<Summary, 'reason' | 'message'> {
  const { reason = '', message } = attempt?.outcome ?? {};
  const why = explained(isFailureReason(reason) ? reason : 'HelmFailed', `Job ${attempt?.jobName} failed: ${message}`);
  const wayOut = 'To delete the HelmChart and leave the release, set `deletionPolicy: Orphan`.';
  return attempt?.action === 'Uninstall' ? { ...why, message: sentences(why.message, wayOut) } : why;
}

function explained(reason: Reason, message: string): Pick<Summary, 'reason' | 'message'> {
  return { reason, message: sentences(message, REASONS[reason].remedy) };
}

function running({ action, jobName, generation, release }: Attempt, { failures }: Ledger): Summary {
  const retry = failures ? `, attempt ${failures + 1}` : '';
  const common = { ready: 'Unknown', activity: 'Reconciling' } as const;
  return action === 'Apply'
    ? {
        ...common,
        word: 'Running',
        reason: 'JobRunning',
        message: `Job ${jobName} is applying generation ${generation}${retry}`,
      }
    : {
        ...common,
        word: 'Uninstalling',
        reason: 'Uninstalling',
        message: `Job ${jobName} is uninstalling ${keyOf(release)}${retry}`,
      };
}

function queued(message: string): Summary {
  return { word: 'Queued', ready: 'Unknown', activity: 'Reconciling', reason: 'Queued', message };
}

function sentences(first: string, second?: string): string {
  return [first.replace(/\.?$/, '.'), second].filter(Boolean).join(' ');
}

/** What a chart's status says of its current generation. */
export function healthOf({
  metadata,
  status,
}: HelmChart): Place & Record<'isReady' | 'isStalled' | 'isIgnored', boolean> {
  const holds = (type: string): boolean =>
    !!status?.conditions?.some(
      (each) => each.type === type && each.status === 'True' && each.observedGeneration === metadata.generation,
    );
  const { namespace, name } = metadata;
  return {
    namespace,
    name,
    isReady: holds('Ready'),
    isStalled: holds('Stalled'),
    isIgnored: status?.status === 'Ignored',
  };
}
