/** Whether an upgrade that is due may run, has to be planned, or waits for a person. */
import { advanceApprovalsIn, approverOf, approves, placeOf } from '../../../api/chart.js';
import type { ReportedPlan } from '../../../api/runner/outcome.js';
import type { Approval } from '../../../api/spec/workflow.js';
import { hasLosses } from '../../../api/status/changes.js';
import type { Consent } from '../../../api/status/plan.js';
import type { RecordedPlan, StatusRecord } from '../../../api/status/record.js';
import { approvedBy } from '../../../api/status/risks.js';
import { approvalOf, checkFailurePolicy } from '../../../job/defaults.js';
import { digest } from '../../../job/digest.js';
import { specDigestOf } from '../../../job/inputs.js';
import { InvalidInput, orInvalid } from '../../../job/validation/invalid.js';
import { appliedBy, requestOf, withTrigger, type Goal } from '../goal.js';
import type { Observed } from '../observed.js';
import { invalid, type Intent } from '../state.js';
import { deferralOf, isUnexamined } from '../timing.js';

export function byApproval(observed: Observed, record: StatusRecord, wanted: Goal): Intent {
  const { chart, defaults } = observed;
  const { attempt, plan } = record;
  const approval = approvalOf(chart.spec, defaults);
  // A risk that showed only once the window had opened would miss that window.
  const looksAhead =
    (approval === 'Risky' || isUnexamined(observed, record)) &&
    deferralOf(observed, record, wanted)?.kind === 'AwaitingWindow';
  const goal = looksAhead ? withTrigger(wanted, { planFirst: true }) : wanted;
  const mistake = orInvalid(() => checkFailurePolicy(chart.spec, defaults));
  if (mistake instanceof InvalidInput) return invalid(mistake, observed);

  if (plan?.request === requestOf(goal)) return byPlan(observed, approval, plan, goal);
  // An Apply reviews the change itself, and makes a plan instead if it finds a risk that holds it.
  return approval === 'Manual' || goal.trigger.planFirst
    ? { kind: 'Run', goal: { ...goal, action: 'Plan', base: appliedBy(chart, attempt) } }
    : { kind: 'Run', goal };
}

/**
 * The value of `approve-risks` for a plan. It names the risks, the chart and the deployed revision, and under `Manual`
 * the spec and the counts too. The record's UID stands for the revision: it never comes round again, and nobody can guess it, so the
 * value says nothing of a secret that a risk may name.
 */
export function advanceApprovalOf(
  { chart, related, defaults }: Pick<Observed, 'chart' | 'related' | 'defaults'>,
  { baseUid, chartVersion, chartDigest, riskDigests, add, change, remove }: ReportedPlan,
): string {
  const spec = approvalOf(chart.spec, defaults) === 'Manual' && [
    specDigestOf(chart.spec, related),
    add,
    change,
    remove,
  ];
  return `risks-${digest([placeOf(chart), baseUid, chartVersion, chartDigest, riskDigests, spec]).slice(0, 16)}`;
}

/** Undefined if nobody has approved the plan. */
function consentTo(observed: Observed, plan: RecordedPlan): Consent | undefined {
  const { chart } = observed;
  if (approves(chart, plan)) return { by: approverOf(chart) };
  return advanceApprovalsIn(chart).includes(advanceApprovalOf(observed, plan)) ? { isInAdvance: true } : undefined;
}

function byPlan(observed: Observed, approval: Approval, plan: RecordedPlan, goal: Goal): Intent {
  const isHeld = approval === 'Manual' || hasLosses(plan) || (approval === 'Risky' && !!plan.risks?.length);
  const consent = consentTo(observed, plan);
  if (isHeld && !consent) return { kind: 'AwaitingApproval', plan };
  const { id, chartVersion, chartDigest, commit } = plan;
  const riskDigests = consent ? approvedBy(plan) : 'none';
  return { kind: 'Run', goal: { ...goal, approved: { id, chartVersion, chartDigest, commit, riskDigests, consent } } };
}
