import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { migrateStatus } from '../../../src/api/status/migration.js';
import { deployed } from '../../support/access.js';
import { cleanUp } from '../../support/cleanup.js';
import { Controller } from '../../support/controller.js';
import { applyCrds, fieldsOfKind, KINDS, schemaIn } from '../../support/crds.js';
import { IMAGES, inCheckout } from '../../support/environment.js';
import * as fields from '../../support/every-field.js';
import * as states from '../../support/every-state.js';
import { CHART_LABEL } from '../../support/helm-chart.js';
import { fromPod, total } from '../../support/metrics.js';
import { approve } from '../../support/plans.js';
import { loadReleased, RELEASED_BUILD_TIMEOUT_MS, RELEASED_FORMATS } from '../../support/released.js';
import { installReleasedController } from '../../support/released-controller.js';
import { expectUninstalled } from '../../support/releases.js';
import { useNamespace } from '../../support/sandbox.js';
import { unusedFields } from '../../support/schema-fields.js';
import { refused } from '../../support/verbatim.js';
import { eventually } from '../../support/wait.js';

const { failingTest, inState, stalls } = states;
const WORKING_TREE = inCheckout('.');
/**
 * What the first two said is in a plan's `riskDigests`, and the approvals below show that none of it is lost. The last
 * only served to say which Secret had ended a rollback, which none does any more.
 */
const FOLDED = /\b(removals|mayRisk|references)$/;
/** These are in `status.internal`, which has no schema. */
const INTERNAL =
  /^status\.(attempt|noticed|incidents|blocked|release\.(digest|sourceDigest|outdated|departure)|plan\.(request|riskDigests))\b/;

cleanUp(() => applyCrds(WORKING_TREE));

describe.each(RELEASED_FORMATS)('an upgrade from format %i', (format) => {
  const namespace = useNamespace(`format-${format}`);
  const target = useNamespace(`format-${format}-target`);
  const settings = fields.settingsFor(namespace);
  const controller = new Controller(namespace, settings);
  // Before the next format replaces the CRDs under it.
  afterAll(() => controller.uninstall());

  const makers = {
    values: fields.withValues,
    options: fields.withOptions,
    plain: fields.withPlainHelm,
    pod: (_, name) => fields.withJobSettings(namespace, name, target),
    bucket: (_, name) => fields.withBucket(namespace, name, 'plain'),
    good: (_, name) => namespace.installChart(name, { ...inState(name, 'good'), failurePolicy: 'rollback' }),
    ignored: states.ignored,
    stalled: states.stalled,
    undone: states.rolledBackByPolicy,
    reverted: states.rolledBackOnRequest,
    edited: states.plannedEdit,
    followed: states.plannedVersion,
    pinned: states.pinned,
    restored: states.pinned,
    untested: states.failedItsTest,
    superseded: states.failedAndSuperseded,
    ...(format >= 2 && {
      patched: fields.withGitAndPatches,
      // One release serves for a field and for a state, which saves a Job.
      waiting: (_, name) => fields.withSignature(namespace, name).then(states.outsideItsWindow),
      held: states.heldVersion,
      risky: states.plannedRisk,
    }),
  };
  const charts = {};
  let released, gate, before;

  /** What a rerun would change: the Jobs, and Helm's records under both drivers. */
  async function runs() {
    const records = [
      ...(await namespace.list('secrets', '--selector=owner=helm,name!=helm-controller')),
      ...(await target.list('configmaps', '--selector=owner=helm')),
    ];
    return {
      jobs: (await Promise.all(Object.values(charts).map((chart) => chart.jobs()))).flat().map(nameOf),
      revisions: records.map(({ metadata: { name, uid, labels } }) => ({ name, uid, status: labels.status })),
    };
  }

  async function stored() {
    const objects = await namespace.list('helmcharts,helmchartconfigs');
    return objects.map(({ kind, metadata: { name }, spec, status }) => ({
      kind,
      name,
      spec,
      ...(status && { status }),
    }));
  }

  const nameOf = ({ metadata }) => metadata.name;
  const statusBefore = (name) => before.stored.find((object) => object.name === name).status;
  const stateOf = async (name) => (await namespace.get('configmap', name)).data.state;
  const lastRevisionOf = async (name) => JSON.parse(await namespace.helm('history', name, '--output=json')).at(-1);

  beforeAll(async () => {
    released = await loadReleased(format);
  }, RELEASED_BUILD_TIMEOUT_MS);

  beforeAll(async () => {
    await applyCrds(released.tree);
    await installReleasedController(namespace, released, settings);
    const making = Object.entries(makers).map(async ([name, make]) => (charts[name] = await make(namespace, name)));
    // If one fails, the others must not go on starting servers after the clean-up.
    await Promise.all(making).finally(() => Promise.allSettled(making));
    // Last, because Helm's timeout runs while it waits.
    ({ chart: charts.running, gate } = await states.running(namespace, 'running'));
    before = { runs: await runs(), stored: await stored() };

    // The CRDs should come first. If they do not, they refuse the new status, and must not drop a part of it.
    const crdsComeLast = format === RELEASED_FORMATS.at(-1);
    if (!crdsComeLast) await applyCrds(WORKING_TREE);
    await controller.install();
    const pod = await controller.pod();
    const metric = async (name) => total(await (await fromPod(pod, '/metrics')).text(), name);
    if (crdsComeLast) {
      await eventually(async () => expect(await metric('reconcile_errors_total')).toBeGreaterThan(0));
      expect(await stored()).toEqual(before.stored);
      expect((await charts.good.event('ControllerBlocked')).message).toBe(
        'The status cannot be written: strict decoding error: unknown field "status.internal". Apply the CRDs of this version.',
      );
      await applyCrds(WORKING_TREE);
    }
    await eventually(async () => {
      expect((await stored()).filter(({ status }) => status?.attempt).map(({ name }) => name)).toEqual([]);
      expect(await metric('queue_wait_seconds_count')).toBeGreaterThanOrEqual(Object.keys(charts).length);
      expect(await metric('queue_depth')).toBe(0);
    });
  });

  test.each(KINDS)('starts from objects that set every field of a %s', (kind) => {
    const specs = before.stored.filter((object) => object.kind === kind).map(({ spec }) => spec);

    expect(unusedFields(schemaIn(released.tree, kind).spec, specs)).toEqual([]);
  });

  test.each(KINDS)('keeps every field in the schema of a %s', (kind) => {
    const fieldsNow = fieldsOfKind(schemaIn(WORKING_TREE, kind));

    const lost = fieldsOfKind(schemaIn(released.tree, kind)).filter((field) => !fieldsNow.includes(field));
    expect(lost.filter((field) => !FOLDED.test(field) && !INTERNAL.test(field))).toEqual([]);
  });

  test('keeps all of each spec and status, but for the wording of conditions', async () => {
    const withoutFolded = (key, value) => (FOLDED.test(key) ? undefined : value);
    // It stays only on a chart that has a null.
    const withoutFlagForNulls = (key, value) => (key === 'predatesNullSupport' ? undefined : value);
    const expected = JSON.parse(JSON.stringify(before.stored, withoutFolded));
    for (const each of expected.flatMap(({ status }) => status?.conditions ?? [])) delete each.message;

    // The unit tests say where each field of an earlier format goes.
    for (const each of expected.filter(({ status }) => status))
      each.status = JSON.parse(JSON.stringify(migrateStatus(each.status), withoutFlagForNulls));

    const memoryOf = (chart) =>
      expected.find(({ kind, name }) => kind === 'HelmChart' && name === chart).status.internal;
    // Digests that cover a Secret get a salt, and a rollback goes by the spec alone.
    const { attempt, release } = memoryOf('values');
    const another = (digest) => expect.stringMatching(`^(?!${digest})[0-9a-f]{32}$`);
    Object.assign(attempt, { digest: another(attempt.digest), accessDigest: another(attempt.accessDigest) });
    release.digest = attempt.digest;
    const rollback = memoryOf('reverted').attempt;
    rollback.digest = another(rollback.digest);
    delete rollback.sourceDigest;

    const now = await stored();
    // A condition of a new type takes nothing away.
    const isHealthy = ({ type }) => type === 'Healthy';
    for (const { name, status } of now.filter((each) => each.status?.conditions)) {
      if (!statusBefore(name).conditions.some(isHealthy))
        status.conditions = status.conditions.filter((each) => !isHealthy(each));
    }
    expect(now).toMatchObject(expected);
  });

  test('lets the running Job finish, and runs no other', async () => {
    gate.open();
    expect(await deployed(charts.running)).toMatchObject({ revision: 1 });
    const ready = ['values', 'options', 'plain', 'pod', 'bucket', 'good', ...(format >= 2 ? ['patched'] : [])];
    await Promise.all(ready.map((name) => charts[name].settled()));

    const finished = (record) => (record.name.endsWith('.running.v1') ? { ...record, status: 'deployed' } : record);
    expect(await runs()).toEqual({ ...before.runs, revisions: before.runs.revisions.map(finished) });
    const images = namespace.jobs.seen.map(({ spec }) => spec.template.spec.containers[0].image);
    expect(new Set(images)).toEqual(new Set([released.images.job, IMAGES.plainHelm4]));
  });

  test.concurrent.each([
    ['an edit', 'edited', '0.1.0'],
    ['a version that a check found', 'followed', '1.1.0'],
    ...(format >= 2 ? [['a version that was held unasked', 'held', '1.1.0']] : []),
  ])('lets the pending plan for %s be approved, with the claim that it deletes', async (_, name, chartVersion) => {
    const { plan } = statusBefore(name);
    expect(plan.changes).toContainEqual({
      action: 'Remove',
      object: `PersistentVolumeClaim ${name}`,
      destructive: true,
    });

    const { release, history } = await approve(charts[name], plan);

    expect(release).toMatchObject({ revision: 2, chartVersion });
    expect(history.slice(0, 2)).toMatchObject([{ action: 'Apply' }, { jobName: plan.jobName }]);
    await eventually(() => expect(namespace.get('pvc', name)).rejects.toThrow('NotFound'));
  });

  test.concurrent('applies an edit in the new job image, with the values from every source', async () => {
    const chart = charts.values;
    await chart.apply({ set: { ...chart.spec.set, colour: 'red' } });

    expect(await deployed(chart)).toMatchObject({ revision: 2 });
    expect(await chart.values()).toMatchObject({ ...fields.LAYERED_VALUES, colour: 'red' });
    expect((await chart.jobs()).at(-1).spec.template.spec.containers[0].image).toBe(IMAGES.job);
    await chart.delete();
    await expectUninstalled(namespace, 'values');
  });

  test.concurrent('upgrades and uninstalls a release that is kept in the ConfigMaps of another namespace', async () => {
    await charts.pod.apply({ set: { colour: 'red' } });
    expect(await deployed(charts.pod)).toMatchObject({ revision: 2 });
    expect((await target.get('configmap', 'elsewhere')).data['printed.colour']).toBe('red');

    await charts.pod.delete();
    expect((await target.list('configmaps')).map(nameOf)).toEqual(['kube-root-ca.crt']);
  });

  test.concurrent.each([
    ['Ready', 'options', { set: { colour: 'red' } }, ['superseded', 'deployed']],
    ['ignored', 'ignored', { ignore: false }, ['deployed']],
    ['Stalled', 'stalled', inState('stalled', 'fixed'), expect.arrayContaining(['deployed'])],
    ['rolled back by policy', 'undone', inState('undone', 'fixed'), ['superseded', 'failed', 'superseded', 'deployed']],
  ])('applies an edit of a chart that was %s', async (_, name, edit, revisions) => {
    await charts[name].apply(edit);

    await deployed(charts[name]);
    expect(await charts[name].revisions()).toEqual(revisions);
  });

  test.concurrent('holds a requested rollback until the inputs change', async () => {
    const chart = charts.reverted;
    await chart.apply({ timeout: 200 });
    await chart.reaches('RolledBack');
    expect(await chart.values()).toMatchObject({ colour: 'red' });

    await chart.apply({ set: { colour: 'yellow' } });
    expect((await chart.ready()).release.revision).toBe(4);
    expect(await chart.values()).toMatchObject({ colour: 'yellow' });
  });

  test.concurrent(
    'uninstalls a release that only the old runner has touched, and leaves none of its Jobs',
    async () => {
      await charts.bucket.apply({ deletionProtection: false });
      await charts.bucket.delete();

      await expectUninstalled(namespace, 'bucket');
      await eventually(async () =>
        expect(await namespace.list('jobs', `--selector=${CHART_LABEL}=bucket`)).toEqual([]),
      );
    },
  );

  test.concurrent("keeps a range's version when a value is edited", async () => {
    await charts.pinned.apply({ set: { colour: 'red' } });

    await deployed(charts.pinned);
    expect(await lastRevisionOf('pinned')).toMatchObject({ revision: 2, chart: 'own-1.0.0' });
  });

  test.concurrent("keeps a range's version when the chart is restored without status, with another value", async () => {
    await charts.restored.delete();

    await deployed(await namespace.applyChart('restored', { ...charts.restored.spec, set: { colour: 'red' } }));
    expect(await lastRevisionOf('restored')).toMatchObject({ revision: 2, chart: 'own-1.0.0' });
  });

  test.concurrent('rolls a failed upgrade back to the revision that the old runner deployed', async () => {
    await charts.good.apply(inState('good', 'bad', refused('good')));

    await stalls(charts.good);
    expect(await lastRevisionOf('good')).toMatchObject({ status: 'deployed', description: 'Rollback to 1' });
    expect(await stateOf('good')).toBe('good');
  });

  test.concurrent('does not roll back to an old revision whose test failed', async () => {
    await charts.untested.apply({
      ...inState('untested', 'bad', refused('untested')),
      failurePolicy: 'rollback',
      backOffLimit: 0,
    });

    expect((await stalls(charts.untested)).message).toContain('not a key');
    expect(await charts.untested.revisions()).toEqual(['deployed', 'failed']);
  });

  test.concurrent('rolls back past an old revision that failed and became superseded', async () => {
    await charts.superseded.apply({ ...inState('superseded', 'untested', failingTest('superseded')), test: true });

    expect((await stalls(charts.superseded)).reason).toBe('TestFailed');
    expect(await lastRevisionOf('superseded')).toMatchObject({ status: 'deployed', description: 'Rollback to 1' });
    expect(await stateOf('superseded')).toBe('good');
  });

  if (format < 2) return;

  test.concurrent('lets the pending plan for risks other than data be approved', async () => {
    const { plan } = statusBefore('risky');
    expect(plan.risks.map(({ kind }) => kind).sort()).toEqual(['MajorVersion', 'RightsWidened']);

    const { release, history } = await approve(charts.risky, plan);

    expect(release).toMatchObject({ revision: 2, chartVersion: '2.0.0' });
    expect(history.slice(0, 2)).toMatchObject([{ action: 'Apply' }, { jobName: plan.jobName }]);
    expect((await namespace.get('clusterrole', namespace.name)).rules).toMatchObject([{ verbs: ['get', 'list'] }]);
  });

  test.concurrent('applies an edit of a chart from Git, with its values, its patches and its kept field', async () => {
    await namespace.patch('configmap/patched', { data: { free: 'by hand' } });
    await charts.patched.apply({ set: { colour: 'red' } });

    expect(await deployed(charts.patched)).toMatchObject({
      revision: 2,
      commit: statusBefore('patched').release.commit,
    });
    const { data } = await namespace.get('configmap', 'patched');
    expect(data.free).toBe('by hand');
    expect(JSON.parse(atob(data.values))).toMatchObject({ ...fields.GIT_VALUES, colour: 'red' });
    expect(await namespace.get('deployment', 'patched')).toMatchObject({
      metadata: { labels: { team: 'web' } },
      spec: { minReadySeconds: 1, template: { spec: { containers: [{ image: fields.PATCHED_IMAGE }] } } },
    });
  });

  test.concurrent('applies an edit of a signed chart that waited for a window, once it has none', async () => {
    await charts.waiting.apply({ windows: undefined });

    expect(await deployed(charts.waiting)).toMatchObject({ revision: 2 });
    expect(await charts.waiting.values()).toMatchObject({ colour: 'red' });
  });
});
