/** A model that cannot fail proves nothing. Each bug here must be found, and by the invariant that it breaks. */
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { HelmChart } from '../../src/api/chart.js';
import { ANNOTATION } from '../../src/api/names.js';
import type { Spec } from '../../src/api/spec/spec.js';
import { latestIn, readRecord, withLatest, withRecord } from '../../src/api/status/record.js';
import { digestsOf } from '../../src/job/inputs.js';
import type { Policy } from '../../src/reconcile/controller.js';
import { whenBlocked } from '../../src/reconcile/decide/blocked.js';
import { decide } from '../../src/reconcile/decide/decide.js';
import type { Observed, Turn } from '../../src/reconcile/decide/observed.js';
import { attemptOf } from '../support/record.js';
import { FAMILIES } from './scenarios.js';
import { simulate, Violation, type Rule } from './simulation.js';

type Decide = Policy['decide'];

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
    const record = readRecord(chart);
    const latest = latestIn(record);
    if (!latest?.outcome) return decide(observed);
    return decide({ ...observed, chart: withRecord(chart, withLatest(record, { ...latest, ...change(observed) })) });
  };

const withCharts =
  (change: (charts: Observed['charts']) => Partial<Observed['charts']>): Decide =>
  (observed) =>
    decide({ ...observed, charts: { ...observed.charts, ...change(observed.charts) } });

const withChart =
  (change: (chart: HelmChart) => Partial<HelmChart>): Decide =>
  (observed) =>
    decide({ ...observed, chart: { ...observed.chart, ...change(observed.chart) } });

/** Changes the text of each Job that is created. */
const withJob =
  (from: RegExp, to: string): Decide =>
  (observed) => {
    const decision = decide(observed);
    const steps = decision.steps.map((step) => {
      if (step.kind !== 'CreateJob') return step;
      const job = structuredClone(step.job);
      for (const entry of job.spec?.template.spec?.containers[0]?.env ?? [])
        entry.value = entry.value?.replace(from, to);
      return { ...step, job };
    });
    return { ...decision, steps };
  };

type Bug = [string, Rule, Decide | Pick<Policy, 'whenBlocked'>];

const CORE: Bug[] = [
  [
    'a wait that is ended for nothing',
    'only a newer change ends a wait, and that is no failure',
    (observed) => {
      const decision = decide(observed);
      const pods = observed.pods.filter(({ helm, isSuperseded }) => helm.kind === 'Running' && !isSuperseded);
      return { ...decision, steps: [...decision.steps, ...pods.map((pod) => ({ kind: 'EndWait', pod }) as const)] };
    },
  ],
  ['a release that always seems free', 'never two Helm processes on a release', withTurn({ releaseIsFree: true })],
  [
    'no wait for a pod that was deleted by force',
    'never two Helm processes on a release',
    withAttempt(({ chart }) => ({ outcome: { ...attemptOf(chart.status)?.outcome, quietAt: undefined } })),
  ],
  ['an unread deletionPolicy', 'never an uninstall unasked', withSpec({ deletionPolicy: undefined })],
  ['an unread deletionProtection', 'never an uninstall unasked', withSpec({ deletionProtection: undefined })],
  ['an unseen successor', 'never an uninstall unasked', withTurn({ successors: [] })],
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
      const decision = decide(observed);
      const event = { type: 'Normal', reason: 'Seen', message: '' } as const;
      return { ...decision, steps: [...decision.steps, { kind: 'CreateEvent', event }] };
    },
  ],
  ['no uninstall at all', 'a deleted HelmChart takes its release along', withSpec({ deletionPolicy: 'Orphan' })],
];

const ORDER: Bug[] = [
  ['an unread dependsOn', 'nothing is applied or planned before its dependencies', withSpec({ dependsOn: undefined })],
  [
    'unseen dependents',
    'no uninstall while a dependent needs the release',
    withCharts(() => ({ dependentsOf: () => [] })),
  ],
  [
    'an unseen cycle',
    'a deletion always ends',
    (observed) =>
      observed.chart.metadata.deletionTimestamp ? withSpec({ dependsOn: undefined })(observed) : decide(observed),
  ],
];

const APPROVAL: Bug[] = [
  [
    'an approval that counts for any plan',
    'under Manual, only the approved plan is applied',
    withChart(({ metadata, status }) => {
      if (!metadata.annotations?.[ANNOTATION.approve] || !status?.plan) return {};
      return {
        metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATION.approve]: status.plan.id } },
      };
    }),
  ],
  [
    "a Job that is not told the plan's chart",
    'under Manual, only the approved plan is applied',
    withJob(/"chartDigest"/, '"unread"'),
  ],
  [
    'an unread approval',
    'always convergence to the last spec',
    withChart(({ metadata }) => ({
      metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATION.approve]: '' } },
    })),
  ],
];

const ROLLBACK: Bug[] = [
  ['a request that is forgotten', 'a rollback happens once per request', withAttempt(() => ({ rollback: undefined }))],
  [
    'a rollback that is forgotten',
    'a rollback holds until the spec changes',
    withAttempt(({ chart }) => (attemptOf(chart.status)?.action === 'Rollback' ? { digest: 'other' } : {})),
  ],
];

const CHECKS: Bug[] = [
  ['a check that upgrades', 'a check makes no revision', withJob(/"action":"Check"/, '"action":"Apply"')],
  [
    'a failed check that counts as a failed upgrade',
    'a check leaves an up-to-date chart Ready',
    withAttempt(({ chart }) => (chart.status?.check?.error ? { base: undefined } : {})),
  ],
  ['checks with no limit', 'checks leave half of the slots to changes', withTurn({ shareIsFree: true })],
  ['an unread interval', 'always convergence to the last spec', withSpec({ interval: undefined })],
];

const TIMING: Bug[] = [
  [
    'an unread hold',
    'nothing is applied or uninstalled under a hold',
    withChart(({ metadata }) => {
      const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => name !== ANNOTATION.hold);
      return { metadata: { ...metadata, annotations: Object.fromEntries(annotations) } };
    }),
  ],
  ['unread windows', 'an upgrade starts only in a window', withSpec({ windows: undefined })],
  [
    'a window that wakes nobody',
    'always convergence to the last spec',
    (observed) => {
      const decision = decide(observed);
      return observed.chart.status?.nextWindowAt ? { ...decision, wakeAt: undefined } : decision;
    },
  ],
  [
    'a Job that is not told to stop',
    'under Risky, no risk is run unapproved',
    withJob(/"approval":"Risky"/, '"approval":"Automatic"'),
  ],
];

const DATA: Bug[] = [
  [
    'a run annotation that approves a plan',
    'data is deleted only by an approved plan that names it',
    withChart(({ metadata, status }) => {
      if (!metadata.annotations?.[ANNOTATION.run] || !status?.plan) return {};
      return {
        metadata: { ...metadata, annotations: { ...metadata.annotations, [ANNOTATION.approve]: status.plan.id } },
      };
    }),
  ],
];

const ERRORS: Bug[] = [
  [
    'a claim that outlasts an error',
    'no slot leaks',
    { whenBlocked: (failed) => ({ ...whenBlocked(failed), claim: failed.claim }) },
  ],
  [
    'a failed read that is only logged',
    'a blocked chart says why',
    { whenBlocked: (failed) => ({ ...whenBlocked(failed), ...(failed.error.stage === 'Observe' && { steps: [] }) }) },
  ],
  [
    'a success that counts for any Secret',
    'never Ready for a spec that was not applied',
    (observed) => {
      const { chart, related } = observed;
      const isUnedited = attemptOf(chart.status)?.generation === chart.metadata.generation;
      const isReadable = related.objects.length > 0;
      return (isUnedited && isReadable ? withAttempt(() => digestsOf(chart, related, undefined)) : decide)(observed);
    },
  ],
];

/** Where the search begins for the bugs that are slow to find. If that run no longer finds one, the search goes on. */
const FIRST_RUN = {
  'a failed read that is only logged': 49,
  'a success that counts for any Secret': 14,
  'an unread deletionPolicy': 272,
  'a success that counts for any spec': 21,
  'a rerun when the finished Job is gone': 24,
  'a request that is forgotten': 14,
  'a rollback that is forgotten': 12,
  'a failed check that counts as a failed upgrade': 35,
};

describe.each([
  ['errors', FAMILIES.errors, ERRORS],
  ['the core', FAMILIES.core, CORE],
  ['dependsOn', FAMILIES.order, ORDER],
  ['approval', FAMILIES.approval, APPROVAL],
  ['rollback', FAMILIES.rollback, ROLLBACK],
  ['holds, windows and risks', FAMILIES.timing, TIMING],
  ['checks', FAMILIES.checks, CHECKS],
  ['data', FAMILIES.data, DATA],
])('a planted bug in %s', (_family, scenarios, bugs) => {
  it.each(bugs)(
    '%s breaks "%s"',
    async (bug, rule, buggy) => {
      // Many bugs also keep the world from coming to rest, which is slow to see and proves nothing of another rule.
      const maxMoves = rule === 'always convergence to the last spec' ? undefined : 300;
      const holds = fc.asyncProperty(scenarios, async (scenario) => {
        try {
          await simulate(scenario, typeof buggy === 'function' ? { decide: buggy } : buggy, maxMoves);
          return true;
        } catch (error) {
          if (!(error instanceof Violation)) throw error;
          return error.rule !== rule;
        }
      });
      const path = String(FIRST_RUN[bug] ?? 0);
      expect(await fc.check(holds, { seed: 1, path, numRuns: 1000, endOnFailure: true })).toMatchObject({
        failed: true,
        errorInstance: { message: 'Property failed by returning false' },
      });
    },
    300_000,
  );
});
