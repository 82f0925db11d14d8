/** The events that go with a change of status. */
import { ACTIONS } from '../../../api/actions.js';
import { currentCondition } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import type { StatusRecord } from '../../../api/status.js';
import type { Warning } from '../../../job/invalid.js';
import type { Observed } from '../observed.js';
import type { Progress } from '../progress.js';
import type { State } from '../state.js';
import type { Event } from '../step.js';
import { deployed, drifted, failure } from './messages.js';
import type { Summary } from './status.js';

const OLD_RUNNER = {
  reason: 'OldRunner',
  message:
    "The runner in the Job's image is older than the controller. It does not protect data objects or other releases' objects, and does not verify Helm's result. Build the image on the current job image.",
};

const warning = ({ reason, message }: Warning): Event => ({ type: 'Warning', reason, message });

export function eventsOfProgress(progress: Progress, record: StatusRecord): Event[] {
  return outcomeEvents(progress, record).map((event) => ({ ...event, job: record.attempt?.jobName }));
}

function outcomeEvents(progress: Progress, record: StatusRecord): Event[] {
  if (progress.kind !== 'Ended') return [];
  const { attempt, result } = progress;
  const { report } = result;
  const isUnguarded = report && !report.reviews && ACTIONS[attempt.action].changesRelease;
  const warnings = [...(isUnguarded ? [OLD_RUNNER] : []), ...(report?.warnings ?? [])].map(warning);
  if (attempt.action === 'Check' && report?.drift?.count) warnings.push(warning(drifted(record)));
  const outcome = record.attempt?.outcome;
  if (outcome?.result === 'Failed') return [...warnings, warning(failure({ ...attempt, outcome }))];
  switch (attempt.action) {
    case 'Apply':
      return [...warnings, { type: 'Normal', reason: 'Deployed', message: deployed(record) }];
    case 'Uninstall':
      return warnings.some(({ reason }) => reason === 'ReleaseLeft')
        ? warnings
        : [
            ...warnings,
            { type: 'Normal', reason: 'Uninstalled', message: `Release ${keyOf(attempt.release)} is uninstalled.` },
          ];
    case 'Check':
    case 'Plan':
    case 'Rollback':
      return warnings;
  }
}

export function eventsOfState({ chart }: Observed, actual: State, summary: Summary): Event[] {
  const state = ('attempt' in actual && actual.beside) || actual;
  const isNews = currentCondition(chart, 'Ready')?.reason !== summary.reason;
  // Waiting in line for others, or for a person, is the normal course of things.
  const isExpected = ['DependencyNotReady', 'DependentsExist', 'AwaitingApproval'].includes(summary.reason);
  if (['Blocked', 'Withdrawn', 'Stalled', 'Unmet', 'AwaitingApproval', 'RolledBack'].includes(state.kind)) {
    return isNews ? [{ ...warning(summary), type: isExpected ? 'Normal' : 'Warning' }] : [];
  }
  if (state.kind !== 'Due') return [];

  const events: Event[] = [{ type: 'Normal', reason: summary.reason, message: summary.message }];
  if (state.isRetry) return events;
  const earlier = chart.status?.release;
  if (earlier && state.attempt.action === 'Apply' && keyOf(earlier) !== keyOf(state.attempt.release)) {
    events.push(releaseLeft(keyOf(earlier), 'it never deployed, and the spec now names another'));
  }
  return [...events, ...state.command.warnings.map(warning)];
}

export function releaseLeft(release: string, because: string): Event {
  return warning({ reason: 'ReleaseLeft', message: `Release ${release} is left in place: ${because}.` });
}
