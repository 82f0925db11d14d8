/** What counts as drift, what a repair does, and when checks go on. */
import { expect, test } from '@jest/globals';
import { applySecret, expectNoTrace } from '../support/access.js';
import { annotate, checkAndFollow, CHECKED, checkOnce, edit, rollBack } from '../support/attempts.js';
import { condition, RUN_ANNOTATION } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { total } from '../support/metrics.js';
import { customKind, inline } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { approve, planOf } from '../support/plans.js';
import { startRepository } from '../support/repository.js';
import { configMap, deploymentWith, holding, idling, refused, service } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { addBrokenWebhook } from '../support/webhook.js';
import { NO_EARLY_CHECKS, useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('drift');
/** For the tests that make several edits of a workload, of which the first would otherwise start a check. */
const unwatched = useRunner('drift-unwatched', NO_EARLY_CHECKS).namespace;

const CORRECT = { ...CHECKED, driftPolicy: 'Correct', wait: false };
const drifted = async (chart) => condition(await checkOnce(chart), 'Drifted');
const containerOf = async (name) => (await unwatched.get('deployment', name)).spec.template.spec.containers[0];
const exists = async (name) => !!(await namespace.kubectl('get', 'configmap', name, '--ignore-not-found'));

test.concurrent('what Kubernetes or Helm does to an object is no drift', async () => {
  const labels = { 'example.test/aggregate-to': namespace.name };
  const role = (name, more) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name, labels },
    ...more,
  });
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
  await namespace.applyOwned(role(`${namespace.name}-part`, { rules }));
  const aggregated = {
    rules: [],
    metadata: { name: namespace.name },
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] },
  };
  const labelled = { metadata: { name: 'labelled', labels: { 'app.kubernetes.io/managed-by': 'the-chart' } } };
  const chart = await namespace.installChart('quiet', {
    ...CORRECT,
    ...holding(
      role('', aggregated),
      configMap('twice', { a: '1' }),
      configMap('twice', { a: '2' }),
      configMap('', {}, labelled),
    ),
  });
  await eventually(async () => expect((await namespace.get('clusterrole', namespace.name)).rules).toEqual(rules));

  expect((await drifted(chart)).reason).toBe('NoDrift');

  await chart.delete();
});

test.concurrent.each(BOTH_HELMS)(
  'with Helm %i, edits that clash with the chart are repaired, and stop no upgrade',
  async (major, jobImage) => {
    const name = `clash${major}`;
    const spec = (more = {}) =>
      holding(service(name), deploymentWith(name, { env: [{ name: 'A', value: 'chart' }], ...more }));
    const chart = await unwatched.installChart(name, { ...CORRECT, ...spec(), jobImage });
    const container = '/spec/template/spec/containers/0';
    async function editByHand() {
      await unwatched.patch(`service/${name}`, {
        spec: {
          ports: [
            { name: 'http', port: 8080, targetPort: 80 },
            { name: 'theirs', port: 9 },
          ],
        },
      });
      await unwatched.patch(`deployment/${name}`, [
        { op: 'replace', path: `${container}/readinessProbe`, value: { exec: { command: ['true'] } } },
        { op: 'add', path: `${container}/workingDir`, value: '/theirs' },
      ]);
    }
    async function expectRepaired() {
      expect((await unwatched.get('service', name)).spec.ports.map(({ port }) => port)).toEqual([80, 9]);
      const { readinessProbe, workingDir } = await containerOf(name);
      expect([readinessProbe.tcpSocket, readinessProbe.exec, workingDir]).toEqual([{ port: 1 }, undefined, '/theirs']);
    }

    await editByHand();
    expect((await drifted(chart)).reason).toBe('DriftCorrected');
    await expectRepaired();

    await editByHand();
    expect((await annotate(chart, RUN_ANNOTATION, 'again')).reason).toBe('Deployed');
    await expectRepaired();

    await edit(chart, spec({ readinessProbe: undefined }));
    expect((await containerOf(name)).readinessProbe).toBeUndefined();
  },
);

test.concurrent("an ignored edit of a DaemonSet's pods is no drift, although Kubernetes counts it", async () => {
  const chart = await namespace.installChart('daemon', {
    ...holding(idling('DaemonSet', 'daemon', 'own')),
    ...CORRECT,
    driftIgnore: [{ paths: ['/spec/template/metadata/labels/text'] }],
  });
  await namespace.patch('daemonset/daemon', { spec: { template: { metadata: { labels: { text: 'edited' } } } } });

  const status = await chart.until('be checked after the edit', ({ check }) => !!check);
  expect(condition(status, 'Drifted')).toMatchObject({ reason: 'NoDrift' });
});

test.concurrent('an added variable stays, unless overrideManagers names its manager', async () => {
  const chart = await unwatched.installChart('env', {
    ...CORRECT,
    ...holding(deploymentWith('env', { env: [{ name: 'OURS', value: '1' }] })),
    overrideManagers: ['kubectl-set'],
  });
  await unwatched.kubectl('set', 'env', 'deployment/env', 'NAMED=1');
  await unwatched.kubectl('set', 'env', 'deployment/env', 'OTHER=1', '--field-manager=kubectl-other');

  expect((await drifted(chart)).message).toBe('Repaired Deployment env: /spec/template/spec/containers/0/env');
  expect((await containerOf('env')).env.map(({ name }) => name)).toEqual(['OURS', 'OTHER']);
});

test.concurrent('an object that cannot be checked stops no other, and one whose CRD is gone has drifted', async () => {
  const gear = await customKind(namespace, 'gear');
  await namespace.apply(gear.crd());
  const labels = { guarded: 'yes' };
  const guarded = configMap('', {}, { metadata: { name: 'guarded', labels } });
  const chart = await namespace.installChart('partial', {
    ...CORRECT,
    ...holding(guarded, configMap('plain'), gear.object),
  });
  const { repair } = await addBrokenWebhook(namespace, {
    name: 'guard',
    rule: { apiGroups: [''], operations: ['UPDATE'], resources: ['configmaps'] },
    labels,
    probe: () => namespace.patch('configmap/guarded', {}, '--dry-run=server'),
  });
  await namespace.kubectl('delete', 'configmap/plain');

  expect(await drifted(chart)).toMatchObject({
    status: 'Unknown',
    message: expect.stringMatching(/^Repaired ConfigMap plain: deleted.*ConfigMap guarded.*guard\.example\.test/),
  });
  expect(await exists('plain')).toBe(true);

  await repair();
  await namespace.kubectl('delete', 'crd', gear.name);
  expect(await drifted(chart)).toMatchObject({
    status: 'True',
    message: expect.stringContaining('Gear gear: deleted, with its CRD'),
  });

  await chart.delete();
  expect([await exists('plain'), await exists('guarded')]).toEqual([false, false]);
});

test.concurrent('checks go on while a plan waits, and only report after a rollback that was asked for', async () => {
  const chart = await namespace.applyChart('waits', {
    ...CORRECT,
    approval: 'Manual',
    ...holding(configMap('waits', { a: '1' })),
  });
  const first = await planOf(chart);
  await approve(chart, first);
  await chart.apply(holding(configMap('waits', { a: '2' })));
  const second = await planOf(chart, first);

  await namespace.kubectl('delete', 'configmap/waits');
  expect(await checkOnce(chart)).toMatchObject({ reason: 'AwaitingApproval', plan: { id: second.id } });
  expect((await namespace.get('configmap', 'waits')).data).toEqual({ a: '1' });

  await approve(chart, second);
  await rollBack(chart, 1);
  await namespace.kubectl('delete', 'configmap/waits');
  const status = await checkOnce(chart);
  expect([status.reason, condition(status, 'Drifted').message]).toEqual(['RolledBack', 'ConfigMap waits: deleted']);
  expect(await exists('waits')).toBe(false);
});

test.concurrent(
  'after a failed version was rolled back, checks repair the deployed one, and a fixed one is tried',
  async () => {
    const repository = await ownRepository();
    await repository.publish('1.0.0');
    const chart = await namespace.installChart('fixed', { ...repository.range, ...CORRECT, failurePolicy: 'rollback' });
    await repository.publish('1.1.0', refused('fixed'));
    expect((await checkAndFollow(chart)).message).toContain('Rolled back');

    await namespace.kubectl('delete', 'configmap/fixed');
    expect((await drifted(chart)).reason).toBe('DriftCorrected');
    expect(await live(chart)).toMatchObject({ version: '1.0.0' });
    expect(await chart.revisions()).toHaveLength(3);

    await repository.publish('1.2.0');
    expect((await checkAndFollow(chart)).reason).toBe('Deployed');
    expect(await live(chart)).toMatchObject({ version: '1.2.0' });
  },
);

test.concurrent('a check whose repository is down still repairs, and fails in status and in the metric', async () => {
  const repository = await startRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('down', { repo: repository.url, version: '1.x', ...CORRECT });
  repository.goDown();
  await namespace.kubectl('delete', 'configmap/down');

  expect(await checkOnce(chart)).toMatchObject({
    reason: 'Deployed',
    check: { error: expect.stringContaining('503') },
  });
  expect(await exists('down')).toBe(true);
  // A Job is counted just after its result is written.
  const labels = { action: 'Check', result: 'SourceUnavailable' };
  await eventually(async () => expect(total(await controller.metrics(), 'jobs_total', labels)).toBe(1));
});

test.concurrent('an object that another release has taken over is not repaired', async () => {
  const chart = await namespace.installChart('giver', { ...CORRECT, ...holding(configMap('given', { by: 'giver' })) });
  await namespace.installChart('taker', { ...holding(configMap('given', { by: 'taker' })), takeOwnership: true });

  expect((await drifted(chart)).reason).toBe('NoDrift');
  expect((await namespace.get('configmap', 'given')).data).toEqual({ by: 'taker' });
});

test.concurrent('the error of a check shows no secret of the deployed revision', async () => {
  const job = (value) => {
    const containers = [{ name: 'main', image: 'none', env: [{ name: 'TOKEN', value }] }];
    const spec = { suspend: true, template: { spec: { restartPolicy: 'Never', containers } } };
    return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'secretive' }, spec };
  };
  const secret = (token) => applySecret(namespace, 'secretive', { 'values.yaml': `token: ${token}` });
  const source = await inline({ 'templates/job.yaml': job('{{ .Values.token }}') });
  const chart = await namespace.installChart('secretive', {
    ...CORRECT,
    ...source,
    valuesSecrets: [await secret('marker-old-71')],
  });
  await chart.apply({ approval: 'Manual' });
  await chart.ready();
  await secret('marker-new-72');
  await planOf(chart);
  await namespace.kubectl('delete', 'job/secretive');
  await namespace.apply(job('by hand'));

  expect((await drifted(chart)).message).toContain('Job secretive: spec.template cannot be changed back');
  await expectNoTrace(chart, controller, 'marker-old-71', 'marker-new-72');
});
