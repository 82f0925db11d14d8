/** What a HelmChart calls for. The order of the checks here is the controller's policy. */
import { keyOf } from '../../../api/key.js';
import type { StatusRecord } from '../../../api/status/record.js';
import { InvalidInput, orInvalid } from '../../../job/validation/invalid.js';
import { settingChecks } from '../../../job/validation/validate.js';
import { whyIgnored } from '../../../job/values/templates.js';
import { departureIn } from '../checks/departure.js';
import { appliedBy, applyGoal, inputsOf, type Goal } from '../goal.js';
import type { Observed } from '../observed.js';
import { invalid, stalled, type Intent } from '../state.js';
import { byApproval } from './approval.js';
import { upgradeTrigger } from './cause.js';
import { whenDeleted } from './deletion.js';
import { unmetDependency } from './dependencies.js';
import { ownerOf } from './ownership.js';
import { rollbackIntent } from './rollback.js';

/** One `kubectl apply` changes its objects one by one, and may reach a chart before it reaches its dependency. */
const SETTLE_MS = 2000;

interface Situation<G = Goal> {
  observed: Observed;
  record: StatusRecord;
  /** What applying the spec would be. */
  goal: G;
}

/** A check returns what the chart calls for, or undefined to pass the question on. */
type PolicyCheck<G = Goal> = (situation: Situation<G>) => Intent | undefined;

/** These apply even if the chart's values cannot be gathered. */
const OVERRIDES: PolicyCheck<Goal | InvalidInput>[] = [chartIsIgnored, rollbackIsRequested];

const OBSTACLES: PolicyCheck[] = [
  releaseHasMoved,
  releaseHasAnotherOwner,
  settingIsInvalid,
  inputsAreDeployed,
  dependencyIsUnmet,
  dependencyIsBehind,
  dependencyMayStillChange,
];

export function intentOf(observed: Observed, record: StatusRecord): Intent {
  const { chart } = observed;
  if (chart.metadata.deletionTimestamp) return whenDeleted(observed, record);
  const goal = orInvalid(() => applyGoal(observed, record));
  const override = firstOf(OVERRIDES, { observed, record, goal });
  if (override) return override;
  if (goal instanceof InvalidInput) return invalid(goal, observed);
  return (
    firstOf(OBSTACLES, { observed, record, goal }) ??
    byApproval(observed, record, { ...goal, trigger: upgradeTrigger(observed, goal, record) })
  );
}

function firstOf<G>(checks: PolicyCheck<G>[], situation: Situation<G>): Intent | undefined {
  return checks.reduce<Intent | undefined>((found, check) => found ?? check(situation), undefined);
}

function chartIsIgnored({ observed, record, goal }: Situation<Goal | InvalidInput>): Intent | undefined {
  const because = orInvalid(() => whyIgnored(observed.chart.spec, observed.related));
  if (because instanceof InvalidInput) return invalid(because, observed);
  if (!because) return undefined;
  const checks = [releaseHasMoved, releaseHasAnotherOwner, inputsAreDeployed];
  const otherwise = goal instanceof InvalidInput ? undefined : firstOf(checks, { observed, record, goal });
  return { kind: 'Ignored', because, isDeployed: otherwise?.kind === 'Deployed' && !departureIn(record) };
}

function rollbackIsRequested({ observed, record, goal }: Situation<Goal | InvalidInput>): Intent | undefined {
  return rollbackIntent(observed, record, !(goal instanceof InvalidInput));
}

function releaseHasMoved({ record: { release }, goal }: Situation): Intent | undefined {
  if (!release?.digest || keyOf(release) === keyOf(goal.release)) return undefined;
  return stalled('ReleaseMoved', `The release is ${keyOf(release)}, but the spec now names ${keyOf(goal.release)}`);
}

function releaseHasAnotherOwner({ observed, record, goal }: Situation): Intent | undefined {
  const owner = ownerOf(observed, record, goal);
  return owner ? stalled('ReleaseConflict', `Release ${keyOf(goal.release)} belongs to ${owner}`) : undefined;
}

function settingIsInvalid({ observed }: Situation): Intent | undefined {
  const mistake = orInvalid(() => settingChecks(observed).map((check) => check()));
  return mistake instanceof InvalidInput ? invalid(mistake, observed) : undefined;
}

function inputsAreDeployed({ observed: { chart, charts }, record, goal }: Situation): Intent | undefined {
  const { attempt, release } = record;
  if (!release?.digest || release.outdated || appliedBy(chart, attempt) !== inputsOf(goal)) return undefined;
  const unmet = unmetDependency(chart, charts);
  return { kind: 'Deployed', remark: unmet?.reason === 'DependencyNotReady' ? undefined : unmet?.message };
}

function dependencyIsUnmet({ observed: { chart, charts } }: Situation): Intent | undefined {
  const unmet = unmetDependency(chart, charts);
  return unmet && { kind: unmet.reason === 'DependencyCycle' ? 'Stalled' : 'Unmet', ...unmet };
}

/** A dependency may say that it is Ready, and have yet to apply a Secret that has just changed. */
function dependencyIsBehind({ observed: { dependencies, now } }: Situation): Intent | undefined {
  if (!dependencies?.behind.length) return undefined;
  const message = `Waiting for HelmChart ${dependencies.behind.join(', ')}`;
  return { kind: 'Unmet', reason: 'DependencyNotReady', message, until: now + SETTLE_MS };
}

function dependencyMayStillChange({ observed: { dependencies, now } }: Situation): Intent | undefined {
  const until = (dependencies?.changedAt ?? -Infinity) + SETTLE_MS;
  if (now >= until) return undefined;
  return { kind: 'Waiting', message: 'Waiting a moment, in case a dependency changes too', until };
}
