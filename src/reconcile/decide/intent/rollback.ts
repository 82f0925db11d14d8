/** Whether the `rollback` annotation calls for a Job, or keeps the spec from being applied. */
import type { StatusRecord } from '../../../api/status/record.js';
import { specDigestOf } from '../../../job/inputs.js';
import { recordedGoal, withTrigger } from '../goal.js';
import type { Observed } from '../observed.js';
import type { Intent } from '../state.js';
import { ownerOf } from './ownership.js';

/**
 * Every attempt records the annotation, so each value asks only once. A value that is there before the first
 * deployment, as on a restored HelmChart, asks for nothing. Only a person ends a rollback, with the `run` annotation
 * or with an edit that leaves the spec valid.
 */
export function rollbackIntent(observed: Observed, record: StatusRecord, isSpecValid: boolean): Intent | undefined {
  const { attempt: last, release } = record;
  if (!last || !release?.digest) return undefined;
  const asked = recordedGoal('Rollback', observed, record);
  const isNewRequest = !!asked.rollback && asked.rollback !== last.rollback;
  if (last.action !== 'Rollback' && !isNewRequest) return undefined;
  if (ownerOf(observed, record, asked)) return undefined;

  const digest = specDigestOf(observed.chart.spec, observed.related);
  const isEnded = isSpecValid && (last.digest !== digest || last.run !== asked.run);
  const stands = last.action === 'Rollback' && !isEnded;
  const hasSucceeded = last.outcome?.result === 'Succeeded';
  // A later request that fails, and is withdrawn, must not bring back the spec that the first one escaped.
  const standingRollback = stands ? (hasSucceeded ? last.rollback : last.trigger.standingRollback) : undefined;
  const isUnfinished = stands && !hasSucceeded && !!asked.rollback;
  if (isNewRequest || isUnfinished)
    return { kind: 'Run', goal: withTrigger({ ...asked, digest }, { standingRollback }) };
  return standingRollback ? { kind: 'RolledBack', to: standingRollback } : undefined;
}
