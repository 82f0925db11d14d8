import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { after, checkAndFollow, CHECKED, checkOnce, edit, rollBack } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { stalls } from '../support/every-state.js';
import { condition } from '../support/helm-chart.js';
import { ownRepository } from '../support/own-repository.js';
import { publishChart } from '../support/own-chart.js';
import { approve, expectHeldFor, planOf } from '../support/plans.js';
import { revisionsOf } from '../support/releases.js';
import { remember } from '../support/survival.js';
import { valuesConfigMap } from '../support/values-objects.js';
import { claim, configMap, deployment, holding } from '../support/verbatim.js';
import { NO_EARLY_CHECKS, useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('patches', NO_EARLY_CHECKS);

const patching = (...patches: object[]) => ({ postRenderers: [{ kustomize: { patches } }] });
const setting = (text: string, target: object = { kind: 'ConfigMap' }) => ({
  target,
  patch: JSON.stringify([{ op: 'add', path: '/data/patched', value: text }]),
});

test.concurrent.each([
  ['Helm 4', 'four', undefined],
  ['Helm 3', 'three', IMAGES.jobWithHelm3],
])('with %s, plans, checks and rollbacks all see the patched objects', async (_, name, jobImage) => {
  const merged = { ...deployment(name), spec: { template: { spec: { priorityClassName: 'patched' } } } };
  const images = [{ name: 'localhost/helm-controller-job', newName: 'mirror.example.test/job', newTag: '2' }];
  const renderers = (text: string) => [
    { kustomize: { patches: [setting(text), { patch: JSON.stringify(merged) }], images } },
  ];
  const chart = await applyOnce(namespace, name, {
    ...holding(configMap(name, { own: 'chart' }), deployment(name)),
    postRenderers: renderers('first'),
    commonMetadata: { labels: { team: 'web' }, annotations: { port: '80' } },
    ...CHECKED,
    driftPolicy: 'Correct',
    jobImage,
  });
  await deployed(chart);
  const { metadata, spec } = await namespace.get('deployment', name);
  expect(metadata).toMatchObject({ labels: { team: 'web' }, annotations: { port: '80' } });
  expect(spec.template.metadata).toMatchObject({ labels: { app: name } });
  expect([spec.template.metadata.labels.team, spec.template.metadata.annotations]).toEqual([undefined, undefined]);
  expect(spec.template.spec).toMatchObject({
    priorityClassName: 'patched',
    containers: [{ image: 'mirror.example.test/job:2' }],
  });

  const data = async () => (await namespace.get('configmap', name)).data;
  await namespace.patch(`configmap/${name}`, { data: { patched: 'by hand' } });
  expect(condition(await checkOnce(chart), 'Drifted').message).toBe(`Repaired ConfigMap ${name}: /data/patched`);
  expect(await data()).toEqual({ own: 'chart', patched: 'first' });

  await chart.apply({ postRenderers: renderers('second'), approval: 'Manual' });
  const plan = await planOf(chart);
  expect(plan.changes).toEqual([{ action: 'Change', object: `ConfigMap ${name}` }]);
  expect(plan.log).toContain('+  patched: second');
  await approve(chart, plan);

  // The chart and the values are the same in both revisions.
  await namespace.helm('rollback', name, '1');
  expect((await checkAndFollow(chart)).plan.changes).toEqual(plan.changes);
  expect((await rollBack(chart, 2)).reason).toBe('RolledBack');
  expect(await data()).toEqual({ own: 'chart', patched: 'second' });
});

test.concurrent('the review sees what a patch deletes from a version that nobody asked for', async () => {
  const repository = await ownRepository();
  await repository.publish(
    '1.0.0',
    claim('reviewed'),
    configMap('spare', {}, { metadata: { name: 'spare', labels: { spare: 'true' } } }),
  );
  const deletion = {
    target: { labelSelector: 'spare=true' },
    patch: '{$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}',
  };
  const chart = await namespace.installChart('reviewed', { ...repository.followed, ...patching(deletion) });
  const data = await remember(namespace, 'pvc/reviewed');
  await expect(namespace.get('configmap', 'spare')).rejects.toThrow('NotFound');

  await repository.publish('1.1.0', {
    ...claim('reviewed'),
    metadata: { name: 'reviewed', labels: { spare: 'true' } },
  });
  expectHeldFor(await checkAndFollow(chart), 'PersistentVolumeClaim reviewed');
  await data.expectKept();
});

test.concurrent(
  'a patch that matches nothing or cannot be applied is named, and one with nothing to do is not',
  async () => {
    const idle = { target: { name: 'bad' }, patch: JSON.stringify(configMap('bad', { own: 'chart' })) };
    const chart = await applyOnce(namespace, 'bad', {
      ...holding(configMap('bad', { own: 'chart' })),
      ...patching(idle, setting('any', { name: 'other' })),
    });
    expect(await stalls(chart)).toMatchObject({
      reason: 'PatchFailed',
      message: expect.stringContaining(
        "spec.postRenderers[0].kustomize.patches[1] matches none of the chart's objects",
      ),
    });

    const { message } = await edit(
      chart,
      patching({ target: { name: 'bad' }, patch: '[{op: remove, path: /spec/absent}]' }),
    );
    expect(message).toMatch(/patches\[0\] cannot be applied: .*\/spec\/absent/);

    expect(await revisionsOf(namespace, 'bad')).toEqual([]);
  },
);

test.concurrent(
  'values from the chart, from below and at a path arrive in their order, and a secret one whole',
  async () => {
    const secret = 'marker-a41c,{x}=\\ "$(HOME)"\n\ttrue\n';
    const repository = await ownRepository();
    const publish = (version: string, file: string) =>
      publishChart(
        {
          'values.yaml': { a: 'default', b: 'default', c: 'default', d: 'default' },
          'env/prod.yaml': { b: file, c: file, d: file },
          'env/empty.yaml': '',
          'templates/map.yaml':
            'apiVersion: v1\nkind: Secret\nmetadata: {name: layered}\ndata: {values: {{ toJson .Values | b64enc }}}',
        },
        version,
        repository.directory,
      );
    await publish('1.0.0', 'file');
    await namespace.apply(valuesConfigMap('below', 'c: base\nd: base'));
    await applySecret(namespace, 'password', { password: secret });
    const chart = await applyOnce(namespace, 'layered', {
      ...repository.followed,
      valuesFiles: ['./env/prod.yaml', 'env/empty.yaml'],
      valuesFrom: [
        { kind: 'Secret', name: 'password', key: 'password', targetPath: String.raw`users[0].pass\.word` },
        { kind: 'ConfigMap', name: 'below', base: true },
      ],
      values: { d: 'inline', users: [{ name: 'admin' }] },
    });
    const values = async () => JSON.parse(atob((await namespace.get('secret', 'layered')).data.values));
    const first = { a: 'default', b: 'file', c: 'base', d: 'inline', users: [{ name: 'admin', 'pass.word': secret }] };
    await deployed(chart);
    expect(await values()).toEqual(first);

    await chart.apply({ approval: 'Manual' });
    await chart.ready();
    const rotated = await after(chart, () => applySecret(namespace, 'password', { password: 'marker-be77' }));
    await approve(chart, rotated.plan);
    await publish('1.1.0', 'newer');
    await approve(chart, (await checkAndFollow(chart)).plan);
    expect(await values()).toMatchObject({ b: 'newer', users: [{ 'pass.word': 'marker-be77' }] });

    await rollBack(chart, 1);
    expect(await values()).toEqual(first);
    await expectNoTrace(chart, controller, 'marker-a41c', 'marker-be77');

    expect((await edit(chart, { valuesFiles: ['absent.yaml'] })).message).toContain(
      'the chart has no file absent.yaml',
    );
  },
);
