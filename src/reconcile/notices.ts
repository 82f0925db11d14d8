/** The events that go with a change of status. */
import { currentCondition } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import type { Warning } from '../job/invalid.js';
import type { Ledger } from './ledger.js';
import { deployed, drifted, failure } from './messages.js';
import type { Observed } from './observed.js';
import type { Progress } from './progress.js';
import type { State } from './state.js';
import type { Summary } from './status.js';
import type { Notice } from './step.js';

const OLD_RUNNER = {
  reason: 'OldRunner',
  message:
    "The runner in the Job's image is older than the controller. It does not protect data objects or other releases' objects, and does not verify Helm's result. Build the image on the current job image.",
};

const warning = ({ reason, message }: Warning): Notice => ({ type: 'Warning', reason, message });

export function noticesOfProgress(progress: Progress, ledger: Ledger): Notice[] {
  return outcomeNotices(progress, ledger).map((notice) => ({ ...notice, job: ledger.attempt?.jobName }));
}

function outcomeNotices(progress: Progress, ledger: Ledger): Notice[] {
  if (progress.kind === 'Refused') return [warning(failure(ledger))];
  if (progress.kind !== 'Ended') return [];
  const { attempt, result } = progress;
  const { report } = result;
  const isUnguarded = report && !report.reviews && !['Plan', 'Check'].includes(attempt.action);
  const warnings = [...(isUnguarded ? [OLD_RUNNER] : []), ...(report?.warnings ?? [])].map(warning);
  if (ledger.attempt?.outcome?.result === 'Failed') return [...warnings, warning(failure(ledger))];
  switch (attempt.action) {
    case 'Apply':
      return [...warnings, { type: 'Normal', reason: 'Deployed', message: deployed(ledger) }];
    case 'Uninstall':
      return warnings.some(({ reason }) => reason === 'ReleaseLeft')
        ? warnings
        : [
            ...warnings,
            { type: 'Normal', reason: 'Uninstalled', message: `Release ${keyOf(attempt.release)} is uninstalled.` },
          ];
    case 'Check':
      return ledger.check?.drift?.count ? [...warnings, warning(drifted(ledger))] : warnings;
    case 'Plan':
    case 'Rollback':
      return warnings;
  }
}

export function noticesOfState({ chart }: Observed, state: State, summary: Summary): Notice[] {
  const isNews = currentCondition(chart, 'Ready')?.reason !== summary.reason;
  if ('isBackground' in state && state.isBackground) return [];
  // Waiting in line for others, or for a person, is the normal course of things.
  const isExpected = ['DependencyNotReady', 'DependentsExist', 'AwaitingApproval'].includes(summary.reason);
  if (['Blocked', 'Stalled', 'Unmet', 'AwaitingApproval', 'RolledBack'].includes(state.kind)) {
    return isNews ? [{ ...warning(summary), type: isExpected ? 'Normal' : 'Warning' }] : [];
  }
  if (state.kind !== 'Due') return [];

  const notices: Notice[] = [{ type: 'Normal', reason: summary.reason, message: summary.message }];
  if (state.isRetry) return notices;
  const earlier = chart.status?.release;
  if (earlier && state.attempt.action === 'Apply' && keyOf(earlier) !== keyOf(state.attempt.release)) {
    notices.push(releaseLeft(keyOf(earlier), 'it never deployed, and the spec now names another'));
  }
  return [...notices, ...state.command.warnings.map(warning)];
}

export function releaseLeft(release: string, because: string): Notice {
  return warning({ reason: 'ReleaseLeft', message: `Release ${release} is left in place: ${because}.` });
}
