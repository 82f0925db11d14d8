/** Whether an upgrade that is due may run, has to be planned, or waits for a person. */
import { approves, type HelmChart } from '../../../api/chart.js';
import type { Approval } from '../../../api/spec/workflow.js';
import { hasLosses } from '../../../api/status/changes.js';
import type { RecordedPlan, StatusRecord } from '../../../api/status/record.js';
import { approvedBy } from '../../../api/status/risks.js';
import { approvalOf, checkFailurePolicy } from '../../../job/defaults.js';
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

  if (plan?.request === requestOf(goal)) return byPlan(chart, approval, plan, goal);
  // An Apply reviews the change itself, and makes a plan instead if it finds a risk that holds it.
  return approval === 'Manual' || goal.trigger.planFirst
    ? { kind: 'Run', goal: { ...goal, action: 'Plan', base: appliedBy(chart, attempt) } }
    : { kind: 'Run', goal };
}

function byPlan(chart: HelmChart, approval: Approval, plan: RecordedPlan, goal: Goal): Intent {
  const isHeld = approval === 'Manual' || hasLosses(plan) || (approval === 'Risky' && !!plan.risks?.length);
  const isApproved = approves(chart, plan);
  if (isHeld && !isApproved) return { kind: 'AwaitingApproval', plan };
  const { id, chartVersion, chartDigest, commit } = plan;
  const riskDigests = isApproved ? approvedBy(plan) : 'none';
  return { kind: 'Run', goal: { ...goal, approved: { id, chartVersion, chartDigest, commit, riskDigests } } };
}
