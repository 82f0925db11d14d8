/** What the controller does while a Job watches its rollout, and what it makes of the workloads afterwards. */
import { expect, test } from '@jest/globals';
import { conditionIn } from '../../../../src/api/chart.js';
import { ANNOTATION } from '../../../../src/api/names.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, defaults } from '../../builders.js';
import { after, annotateRun, deletion, edit, metadata, pass, pod, seconds, seeing, type Change } from './situations.js';

const WEB = 'Deployment apps/web';
const at = (revision, more = {}) => ({
  owned: true,
  deployed: { revision, chartVersion: '1.0.0', workloads: [WEB] },
  ...more,
});
const ends = (report) => [pod(anExit(report.error ? 1 : 0, report)), pass, seconds(3)];
const installed = [pass, ...ends(at(1))];
const running = [edit({ set: { a: 1 } }), pass, pod({ kind: 'Running' }), pass];
const annotate = (name: string, value: string) => metadata({ annotations: { [name]: value } });
const endsWait = (...story: Change[]) => decide(after(...story)).steps.some(({ kind }) => kind === 'EndWait');

test.each<[string, Change[], boolean]>([
  ['the passing of time', [seconds(3600)], false],
  ['an edit', [edit({ set: { a: 2 } })], true],
  ['an edit of the timeout', [edit({ timeout: 5 })], true],
  ['the run annotation', [annotateRun('now')], true],
  ['a rollback', [annotate(ANNOTATION.rollback, '1')], true],
  ['a deletion', [deletion, seconds(2)], true],
  ['an edit under a hold', [annotate(ANNOTATION.hold, ''), edit({ set: { a: 2 } })], false],
  ['an edit that has to be planned', [edit({ approval: 'Manual' })], true],
  [
    'an edit that is planned for a later window',
    [edit({ approval: 'Risky', windows: [{ start: '0 0 29 2 *', duration: 60 }] })],
    false,
  ],
  ['an edit that is invalid', [edit({ soak: '2h' })], false],
  ['an edit that waits for a dependency', [edit({ dependsOn: [{ name: 'db' }] })], false],
  ['a deletion that is refused', [edit({ deletionProtection: true }), deletion, seconds(2)], false],
  [
    'an edit that the pod has been told of',
    [edit({ timeout: 5 }), pod({ kind: 'Running' }, { isSuperseded: true })],
    false,
  ],
])('whether %s ends a wait', (_, story, expected) =>
  expect(endsWait(...installed, ...running, ...story)).toBe(expected),
);

/** The watch shows this of the release's one Deployment, or that there is none. */
const showing = (workload?: object) =>
  seeing({
    live: {
      release: 'apps/web',
      watches: [{ kind: 'Deployment', state: 'Synced' }],
      workloads: workload ? [{ kind: 'Deployment', metadata: { namespace: 'apps', name: 'web' }, ...workload }] : [],
      gone: workload ? [] : [WEB],
    },
  });
const rolling =
  (more = {}): Change =>
  (observed) =>
    showing({ lack: 'it lacks a pod', rollingSince: observed.now, ...more })(observed);
const listening = seeing({
  defaults: {
    ...defaults,
    notificationDelay: 0,
    notifications: [{ name: 'chat', format: 'slack', secretName: 'chat' }],
  },
});

/** Each value that Healthy has had, and each message that was sent, after a sound install. */
function course(story: Change[]) {
  const opening = [listening, ...installed, showing({}), pass];
  const steps = story.flatMap((change, index) =>
    change === pass ? decide(after(...opening, ...story.slice(0, index))).steps : [],
  );
  const healths = steps.flatMap((step) =>
    step.kind === 'SetStatus' ? conditionIn(step.status, 'Healthy').status : [],
  );
  return {
    healthy: healths.filter((each, index) => each !== healths[index - 1]),
    told: steps.flatMap((step) => (step.kind === 'Notify' ? step.notice.events : [])),
  };
}

const NOT_READY = { error: { reason: 'WorkloadNotReady', message: 'no pod' } };

test.each<[string, Change[], string[], string[]]>([
  ['a rollout that keeps a pod', [rolling(), pass, showing({}), pass], ['True'], []],
  ['a rollout with no pod', [rolling({ isDown: true }), pass, showing({}), pass], ['Unknown', 'True'], []],
  [
    'a deleted workload that an upgrade makes again, with no pod',
    [showing(), pass, ...running, rolling({ isDown: true }), pass, ...ends(at(2)), pass],
    ['False'],
    ['unhealthy', 'deployed'],
  ],
  [
    'a rollout that fails',
    [...running, ...ends(at(1, NOT_READY)), showing({ lack: 'no pod' }), pass],
    ['True', 'False'],
    ['failed'],
  ],
  [
    'a workload that fails after a rollback by policy',
    [...running, ...ends(at(3, { ...NOT_READY, rolledBack: true })), showing({ lack: 'no pod' }), pass],
    ['True', 'False'],
    ['failed', 'unhealthy'],
  ],
  [
    'one that is deleted after that',
    [...running, ...ends(at(3, { ...NOT_READY, rolledBack: true })), showing(), pass],
    ['True', 'False'],
    ['failed', 'unhealthy'],
  ],
  [
    'a wait that an edit ends',
    [...running, edit({ set: { a: 2 } }), ...ends(at(1, { kind: 'Superseded' })), ...ends(at(3))],
    ['True'],
    ['deployed'],
  ],
])('health and notifications through %s', (_, story, healthy, told) =>
  expect(course(story)).toEqual({ healthy, told }),
);

test.each([
  [{ soak: '61m' }, 'spec.soak: must be'],
  [{ soak: '0s' }, 'spec.soak: must be'],
  [
    { healthCheckExprs: [{ apiVersion: 'a/v1', current: 'true', failed: 'status.a ==' }] },
    'spec.healthCheckExprs[0].failed: does not compile',
  ],
  [{ healthCheckExprs: [{ apiVersion: 'a/v1', current: '' }] }, 'spec.healthCheckExprs[0].current: does not compile'],
  [{ healthCheckExprs: [{ apiVersion: 'a/v1', current: '1 + 1' }] }, 'must give true or false'],
  [{ healthCheckExprs: [{ apiVersion: 'a/v1', current: '('.repeat(1024) }] }, 'does not compile'],
])('%j is InvalidSpec although it starts no Job', (spec, text) => {
  expect(conditionIn(after(...installed, edit(spec), pass).chart.status, 'Ready')).toMatchObject({
    reason: 'InvalidSpec',
    message: expect.stringContaining(text),
  });
});
