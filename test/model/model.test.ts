/**
 * Random interleavings of edits, faults and the controller's writes, against the invariants.
 * For a longer or another search: MODEL_SEED=7 MODEL_RUNS=20000 npm run test:unit -- -t 'the model'
 */
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ERRORS } from './faults.js';
import { RUNS, scenarios, SEED } from './scenarios.js';
import { simulate } from './simulation.js';

const SITUATIONS = [
  ...['Deployed', 'Ignored', 'Queued', 'Uninstalling', 'DeletionProtected', 'ReleaseConflict', 'ReleaseMoved']
    .concat('JobBlocked', 'JobRejected', 'JobInterrupted', 'WorkloadNotReady', 'ImmutableField')
    .concat('DependencyNotReady', 'DependencyMissing', 'DependencyCycle', 'DependentsExist')
    .concat('AwaitingApproval', 'RolledBack', 'RevisionNotFound', 'ControllerBlocked', 'ReferenceMissing')
    .map((reason) => `the reason ${reason}`),
  ...['Succeeded', 'Failed', 'Cancelled', 'Lost'].map((result) => `the result ${result}`),
  ...['WaitForRelease', 'WaitForSlot', 'WaitForShare', 'Park', 'HoldRelease'].map((claim) => `the claim ${claim}`),
  ...['StatusLost', 'DeletedWithCrd', 'CancelJob', 'DeleteJob', 'DeleteConfigMap', 'CreateSecret', 'DeleteSecret'],
  ...ERRORS.flatMap((error) => [`a read meets ${error}`, `a write meets ${error}`]),
  ...['Observe', 'Inputs', 'Finalizer', 'Status', 'Job', 'Cleanup'].map((stage) => `an error at the stage ${stage}`),
  'a chart is blocked for long',
  'a check runs beside a plan, a failure or a rollback',
  'a write is answered with Conflict',
  'a crash in the middle of a decision',
  'a live read overtakes the cache',
  'a release is uninstalled',
  'Helm outlives its pod',
  ...['finds nothing', 'finds another chart', 'fails'].map((result) => `a check ${result}`),
  ...['the reason Held', 'the reason AwaitingWindow', 'a rollback under a hold', 'an upgrade starts in its window'],
  'an upgrade stops for a risk',
  ...['Automatic', 'Risky'].map((approval) => `an upgrade stops for data under ${approval}`),
  'DataDeleted',
  'a release is left to a successor',
  ...['a wait is ended', 'a soak is ended', 'a soak gives up its slot'],
  'a stale approval',
  'an approved plan is applied',
  'an approved chart has changed',
  'an uninstall in a cycle',
];

describe('the model', () => {
  it(
    'keeps every invariant, in runs that reach every situation of interest',
    async () => {
      const runsWith = new Map<string, number>();
      const property = fc.asyncProperty(scenarios, async (scenario) => {
        for (const situation of (await simulate(scenario)).reached)
          runsWith.set(situation, (runsWith.get(situation) ?? 0) + 1);
      });
      await fc.assert(property, { seed: SEED, numRuns: RUNS, includeErrorInReport: true });

      expect(runsWith.get('an exclusion') ?? 0).toBeLessThanOrEqual(Math.max(RUNS / 10, 3));
      // Fewer runs may miss one by chance.
      if (RUNS >= 260) expect(SITUATIONS.filter((situation) => !runsWith.has(situation))).toEqual([]);
    },
    RUNS * 2000,
  );
});
