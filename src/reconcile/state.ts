/** Names the situation that a HelmChart is in. The order of the questions here is the controller's policy. */
import { keyOf, type HelmChart } from '../api/chart.js';
import type { Reason } from '../api/reasons.js';
import type { Attempt } from '../api/status.js';
import { commandFor, imageFor, timeoutOf, type Command } from '../job/command.js';
import { InvalidInput, orInvalid } from '../job/invalid.js';
import { jobName } from '../job/names.js';
import { whyIgnored } from '../job/templates.js';
import type { JobView } from '../job/views.js';

import { goalOf, hasSameInputs, isSameRequest, type Goal } from './goal.js';
import { iso, type Ledger } from './ledger.js';
import type { Observed } from './observed.js';
import { hasNoJob, stillAtWork, type Progress } from './progress.js';
import { retryOf, type Retry } from './retry.js';
import type { Claim } from './step.js';

export type State =
  | { kind: 'Running'; attempt: Attempt; hasStarted: boolean }
  | { kind: 'Blocked'; attempt: Attempt; cause: string }
  /** A blocked Job that is no longer what we would create, or that is in another chart's way. */
  | { kind: 'Superseded'; attempt: Attempt; job: JobView }
  | { kind: 'Deployed' }
  | { kind: 'Ignored'; because: string; isDeployed: boolean }
  /** Something that the chart needs is not there yet. */
  | { kind: 'Unmet'; reason: Reason; message: string }
  /** No Job can help: the user has to change something. */
  | { kind: 'Stalled'; reason: Reason; message: string }
  | { kind: 'Failed'; retry: Retry }
  /** Something is due, but would not be safe yet. */
  | { kind: 'Waiting'; message: string; until?: number }
  /** Something is due, but it is another chart's turn. */
  | { kind: 'Queued'; message: string; claim: Claim }
  | { kind: 'Due'; attempt: Attempt; command: Command; isRetry: boolean }
  /** The HelmChart is being deleted and nothing holds it. `leftBecause` says why its release stays. */
  | { kind: 'Finished'; leftBecause?: string };

/** How long a Job that cannot start may keep a release from another HelmChart. */
const BLOCKED_CLAIM_MS = 15_000;
/** A CRD's deletion shows in discovery a moment after it reaches the HelmCharts. Timestamps drop their fraction. */
const DISCOVERY_LAG_MS = 1500;

export function stateOf(observed: Observed, progress: Progress, ledger: Ledger): State {
  switch (progress.kind) {
    case 'Starting':
    case 'Running':
      // Interrupting Helm could leave the release half changed, so a newer spec waits its turn.
      return { kind: 'Running', attempt: progress.attempt, hasStarted: progress.kind === 'Running' };
    case 'Blocked':
      return { ...progress, kind: isOutdated(observed, progress, ledger) ? 'Superseded' : 'Blocked' };
    case 'Settled':
    case 'Ended':
    case 'Refused':
    case 'Lost':
      return observed.chart.metadata.deletionTimestamp ? whenDeleted(observed, ledger) : whenWanted(observed, ledger);
  }
}

function whenWanted(observed: Observed, ledger: Ledger): State {
  const because = orInvalid(() => whyIgnored(observed.chart.spec, observed.related));
  if (because instanceof InvalidInput) return invalid(because);
  const goal = orInvalid(() => goalOf(observed, ledger));
  if (goal instanceof InvalidInput) return because ? { kind: 'Ignored', because, isDeployed: false } : invalid(goal);

  const { attempt, release } = ledger;
  const hasMoved = !!release?.digest && keyOf(release) !== keyOf(goal.release);
  const owner = ownerOf(observed, goal, ledger);
  const isDeployed = attempt?.outcome?.result === 'Succeeded' && hasSameInputs(attempt, goal) && !hasMoved && !owner;

  if (because) return { kind: 'Ignored', because, isDeployed };
  if (isDeployed) return { kind: 'Deployed' };
  if (hasMoved) {
    return stalled('ReleaseMoved', `The release is ${keyOf(release)}, but the spec now names ${keyOf(goal.release)}`);
  }
  if (owner) return stalled('ReleaseConflict', `Release ${keyOf(goal.release)} belongs to HelmChart ${owner}`);
  return run(observed, goal, ledger);
}

function whenDeleted(observed: Observed, ledger: Ledger): State {
  const goal = goalOf(observed, ledger);
  const { chart, now, defaults, goneWith } = observed;
  const { deletionPolicy = defaults.defaultDeletionPolicy, deletionProtection } = chart.spec;
  const finish = (leftBecause?: string): State => lingering(observed, ledger) ?? { kind: 'Finished', leftBecause };

  if (goneWith === 'CRD') return finish('the HelmChart CRD is being deleted');
  if (goneWith === 'Namespace') return finish("no Job can run while the HelmChart's namespace is being deleted");
  if (deletionProtection) return stalled('DeletionProtected', 'The HelmChart was deleted, but is protected');
  if (!ledger.release) return finish();
  if (deletionPolicy === 'Orphan') return finish('the deletion policy is Orphan');
  const owner = ownerOf(observed, goal, ledger);
  if (owner) return finish(`it belongs to HelmChart ${owner}`);

  if (chart.metadata.finalizers?.includes('foregroundDeletion')) {
    // Until then, the garbage collector would delete the uninstall Job as well.
    return { kind: 'Waiting', message: 'Waiting for the foreground deletion of earlier Jobs' };
  }
  const until = Date.parse(chart.metadata.deletionTimestamp ?? '') + DISCOVERY_LAG_MS;
  if (now < until) return { kind: 'Waiting', message: 'The release is about to be uninstalled', until };
  return run(observed, goal, ledger);
}

function run(observed: Observed, goal: Goal, ledger: Ledger): State {
  const { chart, now } = observed;
  const last = ledger.attempt;
  const isRetry = !!last && isSameRequest(last, goal);
  if (isRetry && last.outcome?.result === 'Failed') {
    const retry = retryOf(chart.spec, last.action, last.outcome, ledger.failures);
    if (!retry.at || now < retry.at) return { kind: 'Failed', retry };
  }

  const number = last ? last.number + Number(!hasNoJob(last)) : 1;
  const attempt = { ...goal, number, jobName: jobName(chart, number), startedAt: iso(now) };
  const command = orInvalid(() => commandFor(observed, attempt, ledger.release));
  if (command instanceof InvalidInput) return invalid(command);
  return lingering(observed, ledger) ?? queued(observed, goal) ?? { kind: 'Due', attempt, command, isRetry };
}

/** The wait for a Helm process that outlives its attempt, if there may be one. */
export function lingering(observed: Observed, { attempt }: Ledger): (State & { kind: 'Waiting' }) | undefined {
  const atWork = stillAtWork(observed);
  if (atWork) return { kind: 'Waiting', message: `Waiting for ${atWork.metadata.name} to end` };
  const until = Date.parse(attempt?.outcome?.quietAt ?? '');
  const message = `Job ${attempt?.jobName} was not seen to exit: waiting until it cannot be running`;
  return observed.now < until ? { kind: 'Waiting', message, until } : undefined;
}

function queued({ turnFor }: Observed, { release }: Goal): State | undefined {
  const { releaseIsFree, slotIsFree } = turnFor(release);
  if (!releaseIsFree) {
    const message = `Waiting for another HelmChart that names release ${keyOf(release)}`;
    return { kind: 'Queued', message, claim: { kind: 'WaitForRelease', release } };
  }
  const message = 'Waiting for a free slot: MAX_CONCURRENT_JOBS Jobs are running';
  return slotIsFree ? undefined : { kind: 'Queued', message, claim: { kind: 'WaitForSlot', release } };
}

function invalid({ reason, message }: InvalidInput): State {
  return { kind: reason === 'ReferenceMissing' ? 'Unmet' : 'Stalled', reason, message };
}

function stalled(reason: Reason, message: string): State {
  return { kind: 'Stalled', reason, message };
}

/** The other HelmChart that owns the release. If two have deployed it, as after a restore, the older one does. */
function ownerOf({ chart, turnFor }: Observed, { release }: Goal, ledger: Ledger): string | undefined {
  const age = ({ metadata }: HelmChart): string => `${metadata.creationTimestamp} ${keyOf(metadata)}`;
  const owner = turnFor(release).owners.find((other) => !ledger.release?.digest || age(other) < age(chart));
  return owner && keyOf(owner.metadata);
}

function isOutdated(observed: Observed, { attempt, job }: Progress & { kind: 'Blocked' }, ledger: Ledger): boolean {
  const { chart, now, defaults, turnFor } = observed;
  const goal = orInvalid(() => goalOf(observed, ledger));
  if (
    goal instanceof InvalidInput ||
    orInvalid(() => goal.action === 'Apply' && whyIgnored(chart.spec, observed.related))
  )
    return true;
  const age = now - Date.parse(attempt.startedAt);
  // Started any later, the Job could reach its deadline before Helm reached its timeout.
  const isLate = age > 1000 * (timeoutOf(chart, defaults) + 60);
  const isInTheWay = age > BLOCKED_CLAIM_MS && turnFor(attempt.release).releaseIsWanted;
  const hasOldImage = job.image !== imageFor(chart, goal.action, ledger.release, defaults);
  return !isSameRequest(attempt, goal) || hasOldImage || isLate || isInTheWay || !!observed.goneWith;
}
