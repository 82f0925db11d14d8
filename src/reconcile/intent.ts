/** What a HelmChart calls for. The order of the questions here is the controller's policy. */
import { approves, type HelmChart } from '../api/chart.js';
import { DURATION_RULE, parseDuration } from '../api/duration.js';
import { keyOf } from '../api/key.js';
import { digest } from '../job/digest.js';
import { InvalidInput, orInvalid } from '../job/invalid.js';
import { whyIgnored } from '../job/templates.js';
import { blockingDependents, unmetDependency } from './dependencies.js';
import { appliedBy, applyGoal, inputsOf, recordedGoal, requestOf, type Goal } from './goal.js';
import type { Ledger } from './ledger.js';
import type { Observed } from './observed.js';
import { invalid, stalled, type Intent } from './state.js';

/** A CRD's deletion shows in discovery a moment after it reaches the HelmCharts. Timestamps drop their fraction. */
const DISCOVERY_LAG_MS = 1500;
const MAX_JITTER = 0.1;

export function intentOf(observed: Observed, ledger: Ledger): Intent {
  return observed.chart.metadata.deletionTimestamp ? whenDeleted(observed, ledger) : whenWanted(observed, ledger);
}

function whenWanted(observed: Observed, ledger: Ledger): Intent {
  const { chart, related } = observed;
  const because = orInvalid(() => whyIgnored(chart.spec, related));
  if (because instanceof InvalidInput) return invalid(because);
  const goal = orInvalid(() => applyGoal(observed, ledger));
  const rollback = because
    ? undefined
    : whenRollingBack(observed, ledger, goal instanceof InvalidInput ? undefined : goal);
  if (rollback) return rollback;
  if (goal instanceof InvalidInput) return because ? { kind: 'Ignored', because, isDeployed: false } : invalid(goal);

  const conflict = conflictOf(observed, ledger, goal);
  const isDeployed = !conflict && isApplied(goal, ledger);
  if (because) return { kind: 'Ignored', because, isDeployed };
  return conflict ?? (isDeployed ? whenDeployed(observed, ledger, goal) : whenChanged(observed, ledger, goal));
}

function whenChanged({ chart, charts }: Observed, { attempt, plan }: Ledger, goal: Goal): Intent {
  const unmet = unmetDependency(chart, charts);
  if (unmet) return { kind: unmet.reason === 'DependencyCycle' ? 'Stalled' : 'Unmet', ...unmet };
  if (chart.spec.approval !== 'Manual') return { kind: 'Run', goal };
  if (chart.spec.failurePolicy === 'reinstall') {
    return stalled(
      'InvalidSpec',
      'spec.failurePolicy: reinstall would delete objects that no plan showed, so it cannot go with approval: Manual',
    );
  }

  if (plan?.request !== requestOf(goal))
    return { kind: 'Run', goal: { ...goal, action: 'Plan', base: appliedBy(attempt) } };
  if (!approves(chart, plan)) return { kind: 'AwaitingApproval', plan };
  const { id, chartVersion, chartDigest } = plan;
  return { kind: 'Run', goal: { ...goal, approved: { id, chartVersion, chartDigest } } };
}

function whenDeployed({ chart, charts, now, defaults }: Observed, { attempt }: Ledger, goal: Goal): Intent {
  const unmet = unmetDependency(chart, charts);
  const remark = unmet?.reason === 'DependencyNotReady' ? undefined : unmet?.message;
  if (chart.spec.interval === undefined) return { kind: 'Deployed', remark };
  const seconds = parseDuration(chart.spec.interval);
  if (!seconds) return stalled('InvalidSpec', `spec.interval: ${DURATION_RULE}`);

  // Charts that were applied together drift apart, and by the same amount whenever this is computed.
  const jitter = MAX_JITTER * (parseInt(digest(attempt?.jobName ?? '').slice(0, 4), 16) / 0x10000);
  const until =
    Date.parse(attempt?.outcome?.at ?? '') + Math.ceil(1000 * Math.max(seconds, defaults.minInterval) * (1 + jitter));
  return now < until
    ? { kind: 'Deployed', remark, until }
    : { kind: 'Run', goal: { ...goal, action: 'Check', base: inputsOf(goal) } };
}

/**
 * Every attempt records the annotation, so a value asks once. One that is there before the first deployment, as on a
 * restored HelmChart, is old and asks for nothing. `wanted` is absent if the values cannot be gathered.
 */
function whenRollingBack(observed: Observed, ledger: Ledger, wanted: Goal | undefined): Intent | undefined {
  const { attempt, release } = ledger;
  if (!attempt || !release?.digest) return undefined;
  const isCurrent = attempt.action === 'Rollback' && (!wanted || inputsOf(attempt) === inputsOf(wanted));
  const succeeded = attempt.outcome?.result === 'Succeeded';
  // A later request that fails, and is withdrawn, must not bring back the spec that the first one escaped.
  const held = isCurrent ? (succeeded ? attempt.rollback : attempt.held) : undefined;
  const goal: Goal = { ...wanted, ...recordedGoal('Rollback', observed, ledger), held };
  if (ownerOf(observed, ledger, goal)) return undefined;
  if (goal.rollback && goal.rollback !== attempt.rollback) return { kind: 'Run', goal };

  if (isCurrent && !succeeded && goal.rollback) return { kind: 'Run', goal };
  return held ? { kind: 'RolledBack', to: held } : undefined;
}

function whenDeleted(observed: Observed, ledger: Ledger): Intent {
  const { chart, charts, now, defaults, goneWith } = observed;
  const { deletionPolicy = defaults.defaultDeletionPolicy, deletionProtection } = chart.spec;
  const goal = recordedGoal('Uninstall', observed, ledger);
  const leave = (leftBecause: string): Intent => ({ kind: 'Finished', leftBecause });

  if (goneWith === 'CRD') return leave('the HelmChart CRD is being deleted');
  if (goneWith === 'Namespace') return leave("no Job can run while the HelmChart's namespace is being deleted");
  if (deletionProtection) return stalled('DeletionProtected', 'The HelmChart was deleted, but is protected');
  if (!ledger.release) return { kind: 'Finished' };
  if (deletionPolicy === 'Orphan') return leave('the deletion policy is Orphan');
  const owner = ownerOf(observed, ledger, goal);
  if (owner) return leave(`it belongs to HelmChart ${owner}`);

  const dependents = blockingDependents(chart, charts);
  if (dependents.length > 0) {
    return {
      kind: 'Unmet',
      reason: 'DependentsExist',
      message: `The release is needed by HelmChart ${dependents.join(', ')}`,
    };
  }
  if (chart.metadata.finalizers?.includes('foregroundDeletion')) {
    // Until then, the garbage collector would delete the uninstall Job as well.
    return { kind: 'Waiting', message: 'Waiting for the foreground deletion of earlier Jobs' };
  }
  const until = Date.parse(chart.metadata.deletionTimestamp ?? '') + DISCOVERY_LAG_MS;
  return now < until
    ? { kind: 'Waiting', message: 'The release is about to be uninstalled', until }
    : { kind: 'Run', goal };
}

function isApplied(goal: Goal, { attempt, release }: Ledger): boolean {
  return !!release?.digest && !release.outdated && appliedBy(attempt) === inputsOf(goal);
}

/** Why the release that the spec names is not this chart's to work on, if it is not. */
function conflictOf(observed: Observed, ledger: Ledger, goal: Goal): Intent | undefined {
  const { release } = ledger;
  if (release?.digest && keyOf(release) !== keyOf(goal.release)) {
    return stalled('ReleaseMoved', `The release is ${keyOf(release)}, but the spec now names ${keyOf(goal.release)}`);
  }
  const owner = ownerOf(observed, ledger, goal);
  return owner ? stalled('ReleaseConflict', `Release ${keyOf(goal.release)} belongs to HelmChart ${owner}`) : undefined;
}

/** The other HelmChart that owns the release. If two have deployed it, as after a restore, the older one does. */
function ownerOf({ chart, turnFor }: Observed, ledger: Ledger, { release }: Goal): string | undefined {
  const age = ({ metadata }: HelmChart): string => `${metadata.creationTimestamp} ${keyOf(metadata)}`;
  const owner = turnFor(release).owners.find((other) => !ledger.release?.digest || age(other) < age(chart));
  return owner && keyOf(owner.metadata);
}
