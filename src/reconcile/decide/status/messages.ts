/** The sentences that status and events share. */
import { advanceApprovalsIn, type HelmChart } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import { ANNOTATION, enableCommand } from '../../../api/names.js';
import { chartName, headline } from '../../../api/status/changes.js';
import { approvalRemark } from '../../../api/status/consent.js';
import type { Attempt, FailedJob } from '../../../api/status/memory.js';
import { FAILURE_REASONS, isFailureReason, type ReasonInfo } from '../../../api/status/reasons.js';
import type { StatusRecord } from '../../../api/status/record.js';
import { STATE_REASONS, type Reason } from '../../../api/status/state-reasons.js';
import type { Condition, ReleaseFinding } from '../../../api/status/status.js';
import { departureIn } from '../checks/departure.js';
import { isContested } from '../checks/edits.js';
import type { AwaitingApproval } from '../state.js';

/** What a condition says. */
export type Verdict = Pick<Condition, 'status' | 'reason' | 'message'>;

const REASONS: Record<Reason, ReasonInfo> = { ...STATE_REASONS, ...FAILURE_REASONS };

/** The API server's words for a ServiceAccount that RBAC has refused. */
const LACKS_RIGHT =
  /User "system:serviceaccount:([a-z0-9-]+):([a-z0-9.-]+)" cannot .*? (?:at the cluster scope|in the namespace "([^"]+)")/;

const PARTLY_APPLIED = "The release may be partly applied: Helm's newest revision has failed.";
const NOT_COVERED = `The annotation ${ANNOTATION.approveRisks} is for another change, or another deployed revision.`;

export function explained(reason: Reason, message: string): { reason: Reason; message: string } {
  return { reason, message: sentences(message, REASONS[reason].remedy) };
}

export function remedyFor(reason: string): string | undefined {
  return Object.hasOwn(REASONS, reason) ? REASONS[reason as Reason].remedy : undefined;
}

export function sentences(first: string, second?: string): string {
  return [first.replace(/\.?$/, '.'), second].filter(Boolean).join(' ');
}

export function doing({ action, generation, release, rollback = '' }: Attempt): string {
  const activities = {
    Apply: `applying generation ${generation}`,
    Plan: `planning generation ${generation}`,
    Check: `checking ${keyOf(release)}`,
    Rollback: `rolling back to revision ${parseInt(rollback)}`,
    Uninstall: `uninstalling ${keyOf(release)}`,
  };
  return activities[action];
}

export function deployed({ release, attempt }: StatusRecord): string {
  const revision = release?.revision ? ` at revision ${release.revision}, ${chartName(release)}` : '';
  const remark = attempt?.outcome?.result === 'Succeeded' ? attempt.outcome.message : undefined;
  const remarks = [approvalRemark(attempt), remark].filter(Boolean).join(' ');
  return sentences(`Release ${release && keyOf(release)} is deployed${revision}`, remarks);
}

export function failure({ jobName, action, outcome }: FailedJob): { reason: Reason; message: string } {
  const { reason = '', message, partlyApplied } = outcome;
  const what = sentences(`Job ${jobName} failed: ${message}`, partlyApplied ? PARTLY_APPLIED : undefined);
  const why = explained(isFailureReason(reason) ? reason : 'HelmFailed', what);
  const [, namespace, account, place] = LACKS_RIGHT.exec(message ?? '') ?? [];
  if (namespace && account && place !== namespace) {
    const remedy = `To make that account a cluster admin, and with it whoever can create a pod in ${namespace}, run`;
    why.message = `${what} ${remedy} \`${enableCommand(namespace, account)} --cluster-admin\`.`;
  }
  const wayOut = 'To delete the HelmChart and leave the release, set `deletionPolicy: Orphan`.';
  return action === 'Uninstall' ? { ...why, message: sentences(why.message, wayOut) } : why;
}

export function cannotStart({ jobName, action }: Attempt, cause: string | undefined): string {
  const [, namespace, account] =
    /service account ([^/\s]+)\/([^:\s]+): serviceaccount .* not found/.exec(cause ?? '') ?? [];
  const remedy = namespace && account ? `. To create it: ${enableCommand(namespace, account)}` : '';
  return `Job ${jobName}${action === 'Check' ? ', a check,' : ''} cannot start: ${cause}${remedy}`;
}

export function planned({ plan }: AwaitingApproval, chart: HelmChart, record: StatusRecord): string {
  const { metadata } = chart;
  const stale = advanceApprovalsIn(chart).length > 0 ? ` ${NOT_COVERED}` : '';
  const undoes = departureIn(record) === 'Changed' ? ' It undoes a revision that someone else made.' : '';
  const command = `kubectl annotate --overwrite helmchart ${metadata.name} -n ${metadata.namespace} ${ANNOTATION.approve}=${plan.id}`;
  return `${headline(plan)}${undoes}${stale} The log of Job ${plan.jobName} has the diff. To apply it: ${command}`;
}

export function departed(finding: ReleaseFinding, { release }: StatusRecord): { reason: Reason; message: string } {
  return explained(`Release${finding}`, describeDeparture(finding, release));
}

function describeDeparture(finding: ReleaseFinding, release: StatusRecord['release']): string {
  const name = release && keyOf(release);
  return finding === 'Missing'
    ? `Release ${name} does not exist`
    : `The newest revision of release ${name} was not made from this spec`;
}

/** What the Drifted condition says. A change that has been noticed puts the last check's result in doubt. */
export function drifted(record: StatusRecord, isStale = false): Verdict {
  const { noticed, release, check } = record;
  if (release?.departure && !check?.release && !noticed?.isRelease)
    return {
      status: 'True',
      reason: 'DriftDetected',
      message: sentences(describeDeparture(release.departure, release)),
    };
  const checked = checkedForDrift(record, isStale);
  if (!noticed) return checked;
  const said = (status: Verdict['status'], reason: string, outlook: string): Verdict => ({
    status,
    reason,
    message: sentences(noticed.what, outlook),
  });
  if (noticed.isRelease) return said('True', 'DriftDetected', 'Nothing undoes that before the next `interval`.');
  if (isContested(record))
    return said(
      'True',
      'Contested',
      'That has undone several repairs in a row, so the next waits for the `interval`. Stop the other side, or list the field in `driftIgnore`.',
    );
  return checked.status === 'True' ? checked : said('Unknown', 'CheckDue', 'A check follows.');
}

/** It says that nothing has drifted only if the last check has looked at every object, and is not stale. */
export function checkedForDrift({ check }: StatusRecord, isStale = false): Verdict {
  const unknown = (reason: string, message: string): Verdict => ({
    status: 'Unknown',
    reason,
    message,
  });
  if (!check?.drift) {
    if (check?.error) return unknown('CheckFailed', check.error);
    return unknown('NotChecked', check?.warning ?? 'No check has looked for drift since the release last changed.');
  }
  const { count, objects, corrected, errors = [] } = check.drift;
  const list = objects.join('; ') + (count > objects.length ? `; and ${count - objects.length} more` : '');
  const failed = errors.length > 0 ? `Could not check or repair ${errors.join('; ')}` : undefined;
  if (count > 0 && !corrected)
    return { status: 'True', reason: 'DriftDetected', message: failed ? sentences(list, failed) : list };
  if (failed) return unknown('CheckFailed', count > 0 ? sentences(`Repaired ${list}`, failed) : failed);
  if (isStale) return unknown('CheckOverdue', `A check is overdue. The last one ended at ${check.at}.`);
  return count > 0
    ? { status: 'False', reason: 'DriftCorrected', message: `Repaired ${list}` }
    : { status: 'False', reason: 'NoDrift', message: '' };
}
