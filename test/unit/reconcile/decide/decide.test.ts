import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ANNOTATION, FINALIZER } from '../../../../src/api/names.js';
import { readRecord } from '../../../../src/api/status/record.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import type { Observed } from '../../../../src/reconcile/decide/observed.js';
import { aChart, anExit, aTurn, defaults, noFreeSlot, SEEDED, slotOf, START } from '../../builders.js';
import {
  after,
  annotateRun,
  deletion,
  edit,
  fails,
  jobsGone,
  metadata,
  pass,
  pod,
  seconds,
  seeing,
  statusLost,
  type Change,
} from './situations.js';

const success = anExit(0, { owned: true, deployed: { revision: 1, chartVersion: '1.2.3' } });
const failure = anExit(1, { owned: true, error: { message: 'a hook failed' } });

const running = [pass, pod({ kind: 'Running' }), pass];
const blocked = [pass, pod({ kind: 'NotStarted', blockedBy: 'ImagePullBackOff' }), pass];
const deployed = [pass, pod(success), pass];
const failed = [pass, pod(failure), pass];
const stalled = [pass, pod(anExit(1, { error: { reason: 'InvalidValues', message: 'no' } })), pass];
const deleted = [deletion, seconds(2)];
const newValue = edit({ set: { replicas: 2 } });
const newImage = seeing({ defaults: { ...defaults, jobImage: 'example.test/job:2' } });

/** What one pass does, in the terms that the tables use. */
function outcome(observed: Observed) {
  const plan = decide(observed);
  const { status, metadata } = pass(observed).chart;
  const job = plan.steps.find((step) => step.kind === 'CreateJob')?.job;
  const args = job?.spec?.template.spec?.containers[0]?.args;
  return {
    writes: plan.steps.map(({ kind }) => kind).filter((kind) => kind !== 'CreateEvent'),
    events: plan.steps.flatMap((step) => (step.kind === 'CreateEvent' ? [step.event.reason] : [])),
    helm: args?.[0] ?? 'none',
    args,
    status,
    record: readRecord({ status }),
    word: status?.status,
    reason: status?.conditions?.find(({ type }) => type === 'Ready')?.reason,
    message: status?.conditions?.find(({ type }) => type === 'Ready')?.message,
    holds: status?.conditions?.filter((condition) => condition.status === 'True').map(({ type }) => type),
    finalizers: metadata.finalizers,
    slot: slotOf(plan),
    wakesIn: plan.wakeAt && (plan.wakeAt - observed.now) / 1000,
  };
}

function situations(title: string, rows: [string, Change[], Record<string, unknown>][]): void {
  describe(title, () => {
    test.each(rows)('%s', (_, story, expected) => expect(outcome(after(...story))).toMatchObject(expected));
  });
}

const nothing = { writes: [], events: [] };

situations('a new HelmChart', [
  [
    'gets the finalizer before anything else',
    [metadata({ finalizers: ['other'] })],
    { writes: ['SetFinalizers', 'SetStatus', 'CreateJob'], finalizers: ['other', FINALIZER] },
  ],
  [
    'has its attempt recorded before its Job is created',
    [],
    { writes: ['SetStatus', 'CreateJob'], helm: 'upgrade', word: 'Running', holds: ['Reconciling'], slot: 'Hold' },
  ],
  [
    'has its values created before its Job',
    [edit({ valuesContent: 'a: 1' })],
    { writes: ['SetStatus', 'CreateConfigMap', 'CreateJob'] },
  ],
  ['is queued while no slot is free', [seeing(noFreeSlot)], { helm: 'none', word: 'Queued', slot: 'Wait' }],
  ['is not Ready if it is ignored', [edit({ ignore: true })], { helm: 'none', word: 'Ignored', holds: [] }],
  [
    'stalls without a Job if a field is unusable',
    [edit({ repo: 'bitnami' })],
    { helm: 'none', reason: 'InvalidSpec', holds: ['Stalled', 'Failed'], events: ['InvalidSpec'], slot: 'None' },
  ],
  ['is told of an unusable field only once', [edit({ repo: 'bitnami' }), pass], nothing],
  [
    'is warned of a dotted key, and still runs',
    [edit({ valuesContent: 'a.b: 1' })],
    { helm: 'upgrade', events: ['JobRunning', 'DottedKey'] },
  ],
]);

situations('a Job under way', [
  ['needs no writes, and keeps its slot', running, { ...nothing, slot: 'Hold' }],
  [
    'is told of an edit, and not stopped',
    [...running, newValue],
    { writes: ['SetStatus', 'EndWait'], word: 'Running' },
  ],
  [
    'is told of a deletion, and not stopped',
    [...running, ...deleted],
    { writes: ['SetStatus', 'EndWait'], finalizers: [FINALIZER] },
  ],
  [
    'is followed by the newest spec only',
    [...running, newValue, pass, edit({ set: { replicas: 3 } }), pod(success)],
    { record: { attempt: { number: 2, generation: 3 } }, holds: ['Reconciling'] },
  ],
  ['is found again when status is lost', [...running, statusLost], { helm: 'none', word: 'Running' }],
  ['is waited for while its pod outlives it', [...running, seeing({ jobs: [] })], nothing],
  [
    'is not replaced at once when it vanishes with its pod',
    [...running, jobsGone],
    { helm: 'none', word: 'Queued', wakesIn: 12 },
  ],
  [
    'is replaced under the same name once a vanished Helm must be dead',
    [...running, jobsGone, pass, seconds(12)],
    { helm: 'upgrade', record: { attempt: { number: 1 } } },
  ],
  [
    'fails when its pod is lost with its node',
    [...running, pod({ kind: 'Unaccounted' })],
    { reason: 'JobInterrupted' },
  ],
  [
    'runs on while the token of its Terminating pod may still work',
    [...running, pod({ kind: 'Running' }, { deletedAt: START }), seconds(70)],
    { reason: 'JobRunning' },
  ],
  [
    'is given up once the API server refuses that token',
    [...running, pod({ kind: 'Running' }, { deletedAt: START }), seconds(81)],
    { reason: 'JobInterrupted' },
  ],
  [
    'holds back a new HelmChart of the same name',
    [...running, statusLost, metadata({ uid: 'uid-2' }), seeing({ jobs: [] })],
    { helm: 'none', word: 'Queued' },
  ],
]);

situations('a Job that cannot start', [
  ['is reported as Blocked', blocked.slice(0, -1), { word: 'Blocked', events: ['JobBlocked'], holds: ['Reconciling'] }],
  [
    'is Blocked by a warning when it has no pod',
    [pass, seeing({ startWarning: 'no such account' })],
    { word: 'Blocked' },
  ],
  ['is reported only once', blocked, nothing],
  ['is deleted at any edit', [...blocked, edit({ wait: false })], { writes: ['CancelJob', 'SetStatus'] }],
  ['is deleted when the default image changes', [...blocked, newImage], { writes: ['CancelJob', 'SetStatus'] }],
  [
    'is deleted when too little of its deadline is left',
    [...blocked, seconds(361)],
    { writes: ['CancelJob', 'SetStatus'] },
  ],
  [
    'is followed by a Job with a new name',
    [...blocked, newValue, pass],
    { helm: 'upgrade', record: { attempt: { number: 2 } } },
  ],
  [
    'is withdrawn if too many others cannot start',
    [...blocked, seeing(aTurn({ parkingIsFree: false }))],
    { writes: ['CancelJob', 'SetStatus'], reason: 'JobBlocked' },
  ],
  [
    'then waits for room',
    [...blocked, seeing(aTurn({ parkingIsFree: false })), pass],
    { helm: 'none', reason: 'JobBlocked', wakesIn: 60 },
  ],
]);

const finalizerGone = metadata({ finalizers: [] });
const uninstalled = [...deployed, ...deleted, pass, pod(anExit(0, { kind: 'Uninstalled' }))];
const checked = [edit({ interval: '1h' }), ...deployed];
const checkDue = [...checked, seconds(4000)];

situations('a HelmChart whose pass has failed', [
  [
    'is retried if the API server refused its Job',
    [pass, jobsGone, fails('Job')],
    { reason: 'JobRejected', wakesIn: 5, slot: 'None' },
  ],
  ['goes on once the error is over', [finalizerGone, fails('Finalizer')], { helm: 'upgrade', reason: 'JobRunning' }],
  ['is Ready again with no Job', [...deployed, fails('Observe')], { helm: 'none', holds: ['Ready'] }],
  ['is not uninstalled twice', [...uninstalled, fails('Finalizer')], { writes: ['SetFinalizers'] }],
]);

situations('a check', [
  [
    'waits for its share of the slots',
    [...checkDue, seeing(aTurn({ shareIsFree: false }))],
    { helm: 'none', slot: 'Wait', holds: ['Ready'] },
  ],
  [
    'waits in line with the changes',
    [...checkDue, seeing(noFreeSlot)],
    { helm: 'none', slot: 'Wait', holds: ['Ready'] },
  ],
  [
    'is said to be overdue',
    [...checkDue, seeing(noFreeSlot)],
    { message: expect.stringContaining('A check is overdue') },
  ],
  [
    'runs beside a failure, which status goes on showing',
    [...checked, newValue, ...stalled, seconds(4000)],
    {
      helm: 'upgrade',
      reason: 'InvalidValues',
      record: { attempt: { action: 'Apply' }, checkAttempt: { action: 'Check' } },
    },
  ],
  [
    'is refused before any Job if its interval is too long',
    [edit({ interval: '48h' })],
    { helm: 'none', reason: 'InvalidSpec' },
  ],
]);

situations('a deployed HelmChart', [
  [
    'is Ready, with the revision that the runner reported',
    [pass, pod(success)],
    {
      word: 'Succeeded',
      holds: ['Ready'],
      events: ['Deployed'],
      slot: 'None',
      status: { release: { revision: 1, chartVersion: '1.2.3' } },
    },
  ],
  [
    'says so if the image left no report',
    [pass, pod(anExit(0))],
    { holds: ['Ready'], record: { attempt: { outcome: { message: expect.stringContaining('no report') } } } },
  ],
  [
    'says that nothing protects the data from a plain Helm',
    [pass, pod(anExit(0))],
    { record: { attempt: { outcome: { message: expect.stringContaining('nothing protects the data') } } } },
  ],
  ['needs no writes and no timer', [...deployed, seconds(86_400)], { ...nothing, wakesIn: undefined }],
  ['runs nothing when its Jobs are deleted', [...deployed, jobsGone], nothing],
  ['runs nothing when the default image changes', [...deployed, newImage], nothing],
  [
    'runs nothing when its status is lost but its Job remains',
    [...deployed, statusLost],
    { helm: 'none', holds: ['Ready'] },
  ],
  [
    'runs nothing for a field that shapes no release',
    [...deployed, edit({ timeout: 60, wait: false, jobImage: 'mine:1' })],
    { helm: 'none', holds: ['Ready'], status: { observedGeneration: 2 } },
  ],
  [
    'keeps its chart version when a value changes',
    [...deployed, newValue],
    { args: expect.arrayContaining(['--version=1.2.3']) },
  ],
  [
    'keeps its version for a new run annotation',
    [edit({ version: '1.x' }), ...deployed, annotateRun('1')],
    { args: expect.arrayContaining(['--version=1.2.3']) },
  ],
  [
    'resolves its range again for a run annotation that asks for the latest',
    [edit({ version: '1.x' }), ...deployed, annotateRun('latest-1')],
    { args: expect.arrayContaining(['--version=1.x']) },
  ],
  ['runs nothing when the run annotation is removed', [annotateRun('1'), ...deployed, annotateRun('')], nothing],
  ['stays Ready when it is ignored', [...deployed, edit({ ignore: true })], { word: 'Ignored', holds: ['Ready'] }],
  [
    'is not Ready when an edit is ignored',
    [...deployed, edit({ ignore: true }), newValue],
    { helm: 'none', holds: [] },
  ],
  [
    'runs nothing when it is no longer ignored',
    [...deployed, edit({ ignore: true }), pass, edit({ ignore: false })],
    { helm: 'none', word: 'Succeeded' },
  ],
  [
    'stalls when its release is moved',
    [...deployed, edit({ targetNamespace: 'other' })],
    { helm: 'none', reason: 'ReleaseMoved' },
  ],
  [
    'is Ready again when the move is undone',
    [...deployed, edit({ releaseName: 'other' }), pass, edit({ releaseName: '' })],
    { helm: 'none', holds: ['Ready'] },
  ],
  [
    'loses a Job whose sidecar does not exit',
    [pass, pod(success, { hasRunningSidecar: true }), pass, seconds(10)],
    { writes: ['DeleteJob'] },
  ],
]);

situations('a failed HelmChart', [
  [
    'frees its slot and waits for a retry',
    [pass, pod(failure)],
    { reason: 'HelmFailed', holds: ['Reconciling', 'Failed'], wakesIn: 5, slot: 'None' },
  ],
  ['is not retried early', [...failed, seconds(4)], nothing],
  ['stays Failed during the retry', [...failed, seconds(5)], { helm: 'upgrade', holds: ['Reconciling', 'Failed'] }],
  [
    'waits twice as long after a second failure',
    [...failed, seconds(5), ...failed],
    { wakesIn: 10, status: { failures: 2 } },
  ],
  [
    'runs at once after any edit, with a clean slate',
    [...failed, edit({ timeout: 600 })],
    { helm: 'upgrade', holds: ['Reconciling'] },
  ],
  ['is only Ready once a retry succeeds', [...failed, seconds(5), ...deployed], { holds: ['Ready'] }],
  [
    'runs again when a failed upgrade is reverted',
    [...deployed, newValue, ...failed, edit({ set: {} })],
    { helm: 'upgrade' },
  ],
  [
    'is never retried if its values are invalid',
    [...stalled, seconds(86_400)],
    { ...nothing, holds: ['Stalled', 'Failed'] },
  ],
  ['leaves Stalled for a new run annotation', [...stalled, annotateRun('1')], { helm: 'upgrade' }],
]);

situations('a deleted HelmChart', [
  ['goes at once if it never ran', [deletion], { writes: ['SetFinalizers'], finalizers: [] }],
  ['is left alone if it has no finalizer', [metadata({ finalizers: [] }), deletion], nothing],
  [
    'goes at once if the runner left no release',
    [pass, pod(anExit(1, { owned: false })), pass, deletion],
    { finalizers: [] },
  ],
  ["first waits for a CRD's deletion to show", [...deployed, deletion], { helm: 'none', finalizers: [FINALIZER] }],
  ['is uninstalled', [...deployed, ...deleted], { helm: 'uninstall', word: 'Uninstalling', finalizers: [FINALIZER] }],
  ['is uninstalled after a failed install', [...failed, ...deleted], { helm: 'uninstall' }],
  [
    'is uninstalled even if ignored and invalid',
    [...deployed, edit({ ignore: true, chart: '' }), ...deleted],
    { helm: 'uninstall' },
  ],
  [
    'is uninstalled where it was deployed',
    [...deployed, edit({ targetNamespace: 'other' }), ...deleted],
    { args: expect.arrayContaining(['--namespace=apps']) },
  ],
  [
    "goes once uninstalled, keeping others' finalizers",
    [
      metadata({ finalizers: ['other', FINALIZER] }),
      ...deployed,
      ...deleted,
      pass,
      pod(anExit(0, { kind: 'Uninstalled' })),
    ],
    { finalizers: ['other'], events: ['Uninstalled'] },
  ],
  [
    'retries an uninstall whatever the reason',
    [...deployed, ...deleted, ...stalled, seconds(5)],
    { helm: 'uninstall' },
  ],
  [
    'waits for a foreground deletion',
    [...deployed, ...deleted, metadata({ finalizers: [FINALIZER, 'foregroundDeletion'] })],
    { helm: 'none', word: 'Queued' },
  ],
  [
    'leaves its release when the CRD is being deleted',
    [...deployed, ...deleted, seeing({ goneWith: 'CRD' })],
    { helm: 'none', finalizers: [], events: ['ReleaseLeft'] },
  ],
  [
    'leaves its release when its namespace is being deleted',
    [...deployed, ...deleted, jobsGone, seeing({ goneWith: 'Namespace' })],
    { finalizers: [], events: ['ReleaseLeft'] },
  ],
]);

const successor = seeing(aTurn({ successors: [aChart({ releaseName: 'web' }, { name: 'renamed' })] }));
const jobsOrphaned: Change = (observed) => ({
  ...observed,
  jobs: observed.jobs.map((job) => ({ ...job, isOrphaned: true })),
});
const hold = metadata({ annotations: { [ANNOTATION.hold]: 'an incident' } });
const leaves = { helm: 'none', finalizers: [], events: ['ReleaseLeft'] };

situations('the release of a deleted HelmChart', [
  ['is left to a successor', [...deployed, ...deleted, successor], leaves],
  ['is left to one that is applied a moment later', [...deployed, deletion, pass, seconds(1), successor], leaves],
  ['is left under Purge too', [edit({ deletionPolicy: 'Purge' }), ...deployed, ...deleted, successor], leaves],
  [
    'stays with --cascade=orphan',
    [...deployed, ...deleted, metadata({ finalizers: [FINALIZER, 'orphan'] })],
    { ...leaves, finalizers: ['orphan'] },
  ],
  ['stays once the garbage collector has orphaned the Jobs', [...deployed, ...deleted, jobsOrphaned], leaves],
  [
    'waits for a hold to end',
    [...deployed, hold, ...deleted],
    { helm: 'none', reason: 'Held', finalizers: [FINALIZER] },
  ],
  [
    'is uninstalled once the hold has ended',
    [...deployed, hold, ...deleted, pass, metadata({ annotations: {} })],
    { helm: 'uninstall' },
  ],
]);

const reportLost: Change = (observed) => ({
  ...observed,
  jobs: observed.jobs.map((job) => ({ ...job, ended: { succeeded: true, message: '' } })),
  pods: [],
});

situations('a Job that succeeds, and whose pod goes before its report is read,', [
  ...(['Automatic', 'Risky'] as const).flatMap((approval): Parameters<typeof situations>[1] => {
    const story = [edit({ approval }), ...deployed, newValue, pass, reportLost];
    return [
      [`is not Ready under ${approval}`, story, { reason: 'JobInterrupted' }],
      [`runs again under ${approval}`, [...story, pass, seconds(5)], { helm: 'upgrade' }],
    ];
  }),
  [
    'counts if its image is known to be a plain Helm',
    [pass, pod(anExit(0)), pass, newValue, pass, reportLost],
    { holds: ['Ready'] },
  ],
  ['counts if it is an uninstall', [...deployed, ...deleted, pass, reportLost], { finalizers: [] }],
]);

test('many upgrades leave three Jobs, their values and ten entries of history', () => {
  const upgrades = Array.from({ length: 12 }, (_, n) => [edit({ valuesContent: `n: ${n}` }), ...deployed]).flat();
  const { jobs, configMaps, chart } = after(...upgrades);
  expect(jobs.map((job) => job.attempt?.number)).toEqual([10, 11, 12]);
  expect(configMaps.map(({ metadata }) => metadata.name)).toEqual(jobs.flatMap((job) => job.mounts));
  expect(chart.status?.history).toHaveLength(10);
});

test('failures do not push a change out of the history', () => {
  const retries = Array.from({ length: 9 }, () => [...failed, seconds(600)]).flat();
  const { history } = after(...deployed, newValue, ...retries).chart.status;
  expect(history.map(({ result }) => result === 'Succeeded')).toEqual([false, false, false, false, false, true]);
});

test("an approver's name stays only beside the approval of the plan in status", () => {
  const plan = { add: 1, change: 0, remove: 0, changes: [], chartVersion: '1.0.0' };
  const named = metadata({ annotations: { 'helm.kubedex.com/approved-by': 'someone' } });
  const planned = [edit({ approval: 'Manual' }), pass, pod(anExit(0, { plan }))];
  expect(outcome(after(...planned, named)).writes).toEqual(['RemoveApprover', 'SetStatus']);
  expect(outcome(after(...planned, pass, named)).writes).toEqual(['RemoveApprover']);
  const { id } = after(...planned, pass).chart.status.plan;
  const approved = metadata({
    annotations: { 'helm.kubedex.com/approved-by': 'someone', 'helm.kubedex.com/approve': id },
  });
  expect(outcome(after(...planned, pass, approved)).writes).toEqual(['SetStatus', 'CreateJob']);
});

test('no sequence of changes starts a Job beside a running Helm', () => {
  const isRunning = ({ pods }: Observed) => pods.some(({ helm }) => helm.kind === 'Running');
  const starts: Change = (o) => (o.jobs.length > o.pods.length ? pod({ kind: 'Running' })(o) : o);
  const ends = [success, failure].map(
    (exit): Change =>
      (o) =>
        isRunning(o) ? pod(exit)(o) : o,
  );
  const changes = [
    ...ends,
    newValue,
    edit({ set: {} }),
    annotateRun('1'),
    statusLost,
    seconds(400),
    newImage,
    deletion,
  ];
  const property = fc.property(fc.array(fc.constantFrom(...changes), { maxLength: 12 }), (story) => {
    let observed = after();
    for (const change of story) {
      observed = change(starts(pass(observed)));
      if (isRunning(observed)) expect(outcome(observed).helm).toBe('none');
    }
  });
  fc.assert(property, SEEDED);
});
