/** What a deleted HelmChart calls for. The order of the questions here is the controller's policy. */
import { keyOf } from '../../../api/key.js';
import type { StatusRecord } from '../../../api/status/record.js';
import { deletionPolicyOf } from '../../../job/defaults.js';
import { recordedGoal, type Goal } from '../goal.js';
import type { Observed } from '../observed.js';
import { stalled, type Intent } from '../state.js';
import { blockingDependents } from './dependencies.js';
import { ownerOf } from './ownership.js';

/**
 * A CRD's deletion shows in discovery a moment after it reaches the HelmCharts, and a successor may be applied a moment
 * after its predecessor is pruned. Timestamps drop their fraction.
 */
const GRACE_MS = 1500;

export function whenDeleted(observed: Observed, record: StatusRecord): Intent {
  const { chart, charts, now, goneWith } = observed;
  const goal = recordedGoal('Uninstall', observed, record);
  const leave = (leftBecause: string): Intent => ({ kind: 'Finished', leftBecause });

  if (goneWith === 'CRD') return leave('the HelmChart CRD is being deleted');
  if (goneWith === 'Namespace') return leave("no Job can run while the HelmChart's namespace is being deleted");
  if (chart.spec.deletionProtection) return stalled('DeletionProtected', 'The HelmChart was deleted, but is protected');
  if (!record.release) return { kind: 'Finished' };
  const staysBecause = whyReleaseStays(observed, record, goal);
  if (staysBecause) return leave(staysBecause);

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
  const until = Date.parse(chart.metadata.deletionTimestamp ?? '') + GRACE_MS;
  return now < until
    ? { kind: 'Waiting', message: 'The release is about to be uninstalled', until }
    : { kind: 'Run', goal };
}

function whyReleaseStays(observed: Observed, record: StatusRecord, goal: Goal): string | undefined {
  const { chart, defaults, jobs, turnFor } = observed;
  if (deletionPolicyOf(chart.spec, defaults) === 'Orphan') return 'the deletion policy is Orphan';
  // The garbage collector soon removes its finalizer, but what it has done to the Jobs stays.
  if (chart.metadata.finalizers?.includes('orphan') || jobs.some(({ isOrphaned }) => isOrphaned))
    return 'the HelmChart was deleted with --cascade=orphan';
  const owner = ownerOf(observed, record, goal);
  if (owner) return `it belongs to ${owner}`;
  const [successor] = turnFor(goal.release).successors;
  return successor && `HelmChart ${keyOf(successor.metadata)} takes it over`;
}
