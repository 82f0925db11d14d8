/** The events that go with a change of status. */
import { conditionIn, currentCondition } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import { approvalRemark } from '../../../api/status/consent.js';
import { latestIn, readRecord, type StatusRecord } from '../../../api/status/record.js';
import type { Status } from '../../../api/status/status.js';
import type { Warning } from '../../../job/validation/invalid.js';
import type { Observed } from '../observed.js';
import type { Progress } from '../progress.js';
import type { State } from '../state.js';
import type { Event } from '../step.js';
import { findingsIn } from './findings.js';
import { checkedForDrift, deployed, failure } from './messages.js';
import { uninstalledBy, warningsOf } from './removals.js';
import type { Summary } from './status.js';

const warning = ({ reason, message }: Warning): Event => ({ type: 'Warning', reason, message });

export function eventsOfProgress(progress: Progress, record: StatusRecord): Event[] {
  return outcomeEvents(progress, record).map((event) => ({ ...event, job: latestIn(record)?.jobName }));
}

function outcomeEvents(progress: Progress, record: StatusRecord): Event[] {
  if (progress.kind !== 'Ended') return [];
  const { attempt, result } = progress;
  const { report } = result;
  const warnings = warningsOf(progress).map(warning);
  if (findingsIn(report).drift?.count) warnings.push(warning(checkedForDrift(record)));
  const outcome = latestIn(record)?.outcome;
  if (outcome?.result === 'Failed') return [...warnings, warning(failure({ ...attempt, outcome }))];
  if (outcome?.result === 'Cancelled') {
    const message = `Job ${attempt.jobName} has ended early: ${outcome.message}.`;
    return [...warnings, { type: 'Normal', reason: 'Superseded', message }];
  }
  const success =
    attempt.action === 'Apply' ? { reason: 'Deployed', message: deployed(record) } : uninstalledBy(progress);
  return success ? [...warnings, { type: 'Normal', ...success }] : warnings;
}

/** For what the watches have shown, with no Job. */
export function eventsOfWatching({ chart }: Observed, status: Status): Event[] {
  const [before, health] = [chart.status, status].map((each) => conditionIn(each, 'Healthy'));
  const [earlier, drift] = [chart.status, status].map((each) => conditionIn(each, 'Drifted'));
  const events: Event[] = [];
  if (health?.status === 'False' && before?.status !== 'False') events.push(warning(health));
  if (health?.status === 'True' && before?.status === 'False')
    events.push({ type: 'Normal', reason: 'Healthy', message: 'The workloads are available again.' });
  const { noticed, release } = readRecord({ status });
  const isFromWatch = noticed ?? release?.departure;
  if (isFromWatch && drift?.status === 'True' && earlier?.status !== 'True') events.push(warning(drift));
  return events;
}

export function eventsOfState(observed: Observed, actual: State, summary: Summary): Event[] {
  const { chart } = observed;
  const state = ('attempt' in actual && actual.beside) || actual;
  const isNews = currentCondition(chart, 'Ready')?.reason !== summary.reason;
  // Waiting in line for others, or for a person, is the normal course of things.
  const waits = ['AwaitingApproval', 'AwaitingWindow', 'Held'];
  const isExpected = ['DependencyNotReady', 'DependentsExist', ...waits].includes(summary.reason);
  if (['Blocked', 'Withdrawn', 'Stalled', 'Unmet', 'RolledBack', ...waits].includes(state.kind)) {
    return isNews ? [{ ...warning(summary), type: isExpected ? 'Normal' : 'Warning' }] : [];
  }
  if (state.kind !== 'Due') return [];

  const events: Event[] = [{ type: 'Normal', reason: summary.reason, message: summary.message }];
  if (state.isRetry) return events;
  const approval = approvalRemark(state.attempt);
  if (approval) events.unshift({ type: 'Normal', reason: 'Approved', message: approval });
  const earlier = chart.status?.release;
  if (earlier && state.attempt.action === 'Apply' && keyOf(earlier) !== keyOf(state.attempt.release)) {
    events.push(releaseLeft(keyOf(earlier), 'it never deployed, and the spec now names another'));
  }
  return [...events, ...state.command.warnings.map(warning)];
}

export function releaseLeft(release: string, because: string): Event {
  return warning({ reason: 'ReleaseLeft', message: `Release ${release} is left in place: ${because}.` });
}
