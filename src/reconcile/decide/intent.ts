/** What a HelmChart calls for. The order of the questions here is the controller's policy. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { StatusRecord } from '../../api/status.js';
import { specDigestOf } from '../../job/inputs.js';
import { InvalidInput, orInvalid } from '../../job/invalid.js';
import { settingChecks } from '../../job/validate.js';
import { whyIgnored } from '../../job/values/templates.js';
import { byApproval } from './approval.js';
import { causeOf } from './cause.js';
import { whenDeleted } from './deletion.js';
import { departureIn } from './departure.js';
import { unmetDependency } from './dependencies.js';
import { appliedBy, applyGoal, inputsOf, recordedGoal, type Goal } from './goal.js';
import type { Observed } from './observed.js';
import { ownerOf } from './ownership.js';
import { invalid, stalled, type Intent } from './state.js';

/** One `kubectl apply` changes its objects one by one, and may reach a chart before it reaches its dependency. */
const SETTLE_MS = 2000;

export function intentOf(observed: Observed, record: StatusRecord): Intent {
  return observed.chart.metadata.deletionTimestamp ? whenDeleted(observed, record) : whenWanted(observed, record);
}

function whenWanted(observed: Observed, record: StatusRecord): Intent {
  const { chart, related } = observed;
  const because = orInvalid(() => whyIgnored(chart.spec, related));
  if (because instanceof InvalidInput) return invalid(because, observed);
  const goal = orInvalid(() => applyGoal(observed, record));
  const rollback = because ? undefined : whenRollingBack(observed, record, !(goal instanceof InvalidInput));
  if (rollback) return rollback;
  if (goal instanceof InvalidInput)
    return because ? { kind: 'Ignored', because, isDeployed: false } : invalid(goal, observed);

  const conflict = conflictOf(observed, record, goal);
  const isDeployed = !conflict && isApplied(chart, goal, record);
  if (because) return { kind: 'Ignored', because, isDeployed: isDeployed && !departureIn(record) };
  if (conflict) return conflict;
  const mistake = orInvalid(() => settingChecks(observed).map((check) => check()));
  if (mistake instanceof InvalidInput) return invalid(mistake, observed);
  return isDeployed ? whenDeployed(observed) : whenChanged(observed, record, goal);
}

function whenChanged(observed: Observed, record: StatusRecord, wanted: Goal): Intent {
  const goal = { ...wanted, ...causeOf(observed.chart, wanted, record) };
  return whenDepending(observed) ?? byApproval(observed, record, goal);
}

function whenDepending({ chart, charts, now, dependencies }: Observed): Intent | undefined {
  const unmet = unmetDependency(chart, charts);
  if (unmet) return { kind: unmet.reason === 'DependencyCycle' ? 'Stalled' : 'Unmet', ...unmet };
  if (!dependencies) return undefined;
  const { behind, changedAt } = dependencies;
  if (behind.length > 0) {
    const message = `Waiting for HelmChart ${behind.join(', ')}`;
    return { kind: 'Unmet', reason: 'DependencyNotReady', message, until: now + SETTLE_MS };
  }
  const until = changedAt + SETTLE_MS;
  return now < until
    ? { kind: 'Waiting', message: 'Waiting a moment, in case a dependency changes too', until }
    : undefined;
}

function whenDeployed({ chart, charts }: Observed): Intent {
  const unmet = unmetDependency(chart, charts);
  return { kind: 'Deployed', remark: unmet?.reason === 'DependencyNotReady' ? undefined : unmet?.message };
}

/**
 * Every attempt records the annotation, so a value asks once. One that is there before the first deployment, as on a
 * restored HelmChart, is old and asks for nothing. Only a person ends a rollback, by `run` or by an edit that can be applied.
 */
function whenRollingBack(observed: Observed, record: StatusRecord, isValid: boolean): Intent | undefined {
  const { attempt, release } = record;
  if (!attempt || !release?.digest) return undefined;
  const asked = recordedGoal('Rollback', observed, record);
  if (attempt.action !== 'Rollback' && (!asked.rollback || asked.rollback === attempt.rollback)) return undefined;
  const specDigest = specDigestOf(observed.chart.spec, observed.related);
  const isUnedited = attempt.specDigest === specDigest && attempt.run === asked.run;
  const isCurrent = attempt.action === 'Rollback' && (!isValid || isUnedited);
  const succeeded = attempt.outcome?.result === 'Succeeded';
  // A later request that fails, and is withdrawn, must not bring back the spec that the first one escaped.
  const held = isCurrent ? (succeeded ? attempt.rollback : attempt.held) : undefined;
  const goal: Goal = { ...asked, held, specDigest };
  if (ownerOf(observed, record, goal)) return undefined;
  if (goal.rollback && goal.rollback !== attempt.rollback) return { kind: 'Run', goal };

  if (isCurrent && !succeeded && goal.rollback) return { kind: 'Run', goal };
  return held ? { kind: 'RolledBack', to: held } : undefined;
}

function isApplied(chart: HelmChart, goal: Goal, { attempt, release }: StatusRecord): boolean {
  return !!release?.digest && !release.outdated && appliedBy(chart, attempt) === inputsOf(goal);
}

/** Why the release that the spec names is not this chart's to work on, if it is not. */
function conflictOf(observed: Observed, record: StatusRecord, goal: Goal): Intent | undefined {
  const { release } = record;
  if (release?.digest && keyOf(release) !== keyOf(goal.release)) {
    return stalled('ReleaseMoved', `The release is ${keyOf(release)}, but the spec now names ${keyOf(goal.release)}`);
  }
  const owner = ownerOf(observed, record, goal);
  return owner ? stalled('ReleaseConflict', `Release ${keyOf(goal.release)} belongs to ${owner}`) : undefined;
}
