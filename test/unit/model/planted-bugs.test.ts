/** A model that cannot fail proves nothing. Each bug here must be found, and by the invariant that it breaks. */
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { Spec } from '../../../src/api/spec.js';
import { digestsOf } from '../../../src/job/inputs.js';
import { decide } from '../../../src/reconcile/decide.js';
import type { Observed, Turn } from '../../../src/reconcile/observed.js';
import type { Decide } from './leader.js';
import { scenarios } from './scenarios.js';
import { simulate, Violation, type Rule } from './simulation.js';

const withSpec =
  (change: Partial<Spec>): Decide =>
  (observed) =>
    decide({ ...observed, chart: { ...observed.chart, spec: { ...observed.chart.spec, ...change } } });

const withTurn =
  (change: Partial<Turn>): Decide =>
  (observed) =>
    decide({ ...observed, turnFor: (release) => ({ ...observed.turnFor(release), ...change }) });

/** Changes what status seems to say of the latest attempt. */
const withAttempt =
  (change: (observed: Observed) => object): Decide =>
  (observed) => {
    const { chart } = observed;
    if (!chart.status?.attempt?.outcome) return decide(observed);
    const attempt = { ...chart.status.attempt, ...change(observed) };
    return decide({ ...observed, chart: { ...chart, status: { ...chart.status, attempt } } });
  };

const BUGS: [string, Rule, Decide][] = [
  ['a release that always seems free', 'never two Helm processes on a release', withTurn({ releaseIsFree: true })],
  [
    'no wait for a pod that was deleted by force',
    'never two Helm processes on a release',
    withAttempt(({ chart }) => ({ outcome: { ...chart.status?.attempt?.outcome, quietAt: undefined } })),
  ],
  ['an unread deletionPolicy', 'never an uninstall unasked', withSpec({ deletionPolicy: undefined })],
  ['an unread deletionProtection', 'never an uninstall unasked', withSpec({ deletionProtection: undefined })],
  ['an unseen CRD deletion', 'never an uninstall unasked', (observed) => decide({ ...observed, goneWith: undefined })],
  [
    'a success that counts for any spec',
    'never Ready for a spec that was not applied',
    withAttempt(({ chart, related }) => digestsOf(chart, related, undefined)),
  ],
  ['no wake-ups', 'always convergence to the last spec', (observed) => ({ ...decide(observed), wakeAt: undefined })],
  [
    'a rerun when the finished Job is gone',
    'no Job without a cause',
    withAttempt(({ jobs }) => (jobs.length > 0 ? {} : { digest: undefined })),
  ],
  [
    'an event at every look',
    'a settled world makes no writes',
    (observed) => {
      const plan = decide(observed);
      const notice = { type: 'Normal', reason: 'Seen', message: '' } as const;
      return { ...plan, steps: [...plan.steps, { kind: 'Notify', notice }] };
    },
  ],
  ['no uninstall at all', 'a deleted HelmChart takes its release along', withSpec({ deletionPolicy: 'Orphan' })],
];

describe('a planted bug', () => {
  it.each(BUGS)('%s breaks "%s"', (_bug, rule, buggy) => {
    const holds = fc.property(scenarios, (scenario) => {
      try {
        simulate(scenario, buggy);
        return true;
      } catch (error) {
        if (!(error instanceof Violation)) throw error;
        return error.rule !== rule;
      }
    });
    expect(fc.check(holds, { seed: 1, numRuns: 1000, endOnFailure: true })).toMatchObject({
      failed: true,
      errorInstance: { message: 'Property failed by returning false' },
    });
  });
});
