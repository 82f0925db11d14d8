/** After an upgrade the objects are as the new revision has them, whichever way Helm applies and whatever came before. */
import { expect, test } from '@jest/globals';
import { CHECKED, checkOnce, edit, rests, rollBack } from '../support/attempts.js';
import { serveCharts } from '../support/chart-server.js';
import { expectGone, having } from '../support/data.js';
import { condition } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { packageChart } from '../support/own-chart.js';
import { approve, planOf } from '../support/plans.js';
import { scratchDirectory } from '../support/scratch.js';
import { remember } from '../support/survival.js';
import { claim, configMap, deploymentWith, holding, service } from '../support/verbatim.js';
import { defineWidgets } from '../support/widgets.js';
import { workload } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('applying');

const secret = (name: string, fields: object) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, ...fields });
/** No scheduler takes its pods. */
const sized = (name: string, replicas?: number, text?: string) =>
  workload('Deployment', name, { text, spec: { replicas }, pod: { schedulerName: 'nobody' } });
const replicasOf = async (name: string) => (await namespace.get('deployment', name)).spec.replicas;
const autoscaler = (name: string) => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: { maxReplicas: 9, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a revert undoes what the failed upgrade has done, apart from data',
  async (v, jobImage) => {
    const name = `undone-${v}`;
    const { widget } = await defineWidgets(namespace, name);
    const objects = (data: object) => [configMap(name, data), widget('v1', { spec: data })];
    const good = having(...objects({ kept: '1', changed: '1', removed: '1' }));
    const chart = await namespace.installChart(name, { ...good, jobImage, backOffLimit: 0 });
    const last = { ...widget('v1'), metadata: { name: 'Not a name' } };
    await edit(chart, having(...objects({ kept: '1', changed: '2', added: '2' }), service(name), claim(name), last));
    const data = await remember(namespace, `pvc/${name}`);
    await namespace.get('service', name);

    expect((await edit(chart, good)).reason).toBe('Deployed');

    const [map, custom] = [
      await namespace.get('configmap', name),
      await namespace.get(`widget.${last.apiVersion.split('/')[0]}`, name),
    ];
    expect([map.data, custom.spec]).toEqual(Array(2).fill({ kept: '1', changed: '1', removed: '1' }));
    await expectGone(namespace, 'service', name);
    await data.expectKept();
    expect((await chart.event('ObjectKept')).message).toContain(`PersistentVolumeClaim ${name} is left in place`);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a key that leaves stringData goes, and the plan shows that',
  async (v, jobImage) => {
    const name = `keys-${v}`;
    const holds = (stringData: object) => holding(secret(name, { stringData }));
    const keys = async () => Object.keys((await namespace.get('secret', name)).data).sort();
    const chart = await namespace.installChart(name, { ...holds({ stays: 'a', leaves: 'b' }), jobImage });
    await namespace.patch(`secret/${name}`, { stringData: { foreign: 'c' } });

    await chart.apply({ ...holds({ stays: 'a' }), approval: 'Manual' });
    const plan = await planOf(chart);
    expect([plan.change, plan.log]).toEqual([1, expect.stringMatching(/^-\s+leaves: /m)]);
    await approve(chart, plan);
    expect(await keys()).toEqual(['foreign', 'stays']);

    await rollBack(chart, 1);
    expect(await keys()).toEqual(['foreign', 'leaves', 'stays']);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, the pods stay when a chart hands replicas to an autoscaler',
  async (v, jobImage) => {
    const [own, outside, kept, plain] = ['own', 'outside', 'kept', 'plain'].map((each) => `${each}-${v}`);
    const all = (replicas?: number, text?: string) =>
      [own, outside, kept, plain].map((name) => sized(name, replicas, text));
    const driftIgnore = [{ name: kept, paths: ['/spec/replicas'], keepOnUpgrade: true }];
    const chart = await namespace.installChart(own, { ...having(...all(2)), driftIgnore, jobImage });
    await namespace.apply(autoscaler(outside));

    for (const text of ['second', 'third']) {
      // A template renders an unset value as null.
      await edit(chart, having(...all(undefined, text).with(0, sized(own, null, text)), autoscaler(own)));
      expect(await Promise.all([own, outside, kept, plain].map(replicasOf))).toEqual([2, 2, 2, 1]);
    }
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, what a controller has filled in stays, and is in no plan',
  async (v, jobImage) => {
    const name = `filled-${v}`;
    const holds = (step: string) =>
      holding(
        secret(name, { data: { 'tls.crt': '' } }),
        secret(`${name}-text`, { stringData: { 'tls.crt': '' } }),
        configMap(name, { step, byHand: '' }),
      );
    const chart = await namespace.installChart(name, { ...holds('first'), jobImage });
    const data = { 'tls.crt': btoa('issued') };
    for (const each of [name, `${name}-text`])
      await namespace.patch(`secret/${each}`, { data }, '--field-manager=issuer');
    await namespace.patch(`configmap/${name}`, { data: { byHand: 'edited' } });

    await chart.apply({ ...holds('second'), approval: 'Manual' });
    const plan = await planOf(chart);
    await approve(chart, plan);

    expect(plan.changes.map(({ object }) => object)).toEqual([`ConfigMap ${name}`]);
    for (const each of [name, `${name}-text`]) expect((await namespace.get('secret', each)).data).toEqual(data);
    expect((await namespace.get('configmap', name)).data).toEqual({ step: 'second', byHand: '' });
  },
);

test.concurrent(
  'what only server-side apply refuses names serverSide, whatever the words, and no other fault does',
  async () => {
    const managedFields = [
      { manager: 'exported', operation: 'Update', apiVersion: 'v1', fieldsType: 'FieldsV1', fieldsV1: {} },
    ];
    const exported = holding(configMap('', {}, { metadata: { name: 'exported', managedFields } }));
    const chart = await namespace.applyChart('exported', { ...exported, backOffLimit: 0 });
    expect(await rests(chart)).toMatchObject({
      reason: 'ServerSideApplyRefused',
      message: expect.stringContaining('serverSide: false'),
    });
    expect((await edit(chart, { serverSide: false })).reason).toBe('Deployed');

    const other = await namespace.installChart('lacking', {
      ...holding(deploymentWith('lacking', {})),
      backOffLimit: 0,
    });
    expect((await edit(other, holding(deploymentWith('lacking', { image: undefined })))).reason).toBe('HelmFailed');
  },
);

test.concurrent('drift is repaired although half of the repair would be invalid', async () => {
  const limits = { memory: '32Mi' };
  const spec = { ...holding(deploymentWith('limited', { resources: { limits } })), overrideManagers: ['by-hand'] };
  const chart = await namespace.installChart('limited', { ...spec, ...CHECKED, driftPolicy: 'Correct' });
  const value = { requests: { memory: '64Mi' }, limits: { memory: '128Mi' } };

  await namespace.patch(
    'deployment/limited',
    [{ op: 'replace', path: '/spec/template/spec/containers/0/resources', value }],
    '--field-manager=by-hand',
  );

  const status = await chart.until('be checked', ({ check }) => !!check);
  expect(condition(status, 'Drifted').reason).toBe('DriftCorrected');
  expect((await namespace.get('deployment', 'limited')).spec.template.spec.containers[0].resources).toEqual({ limits });
});

test.concurrent('a check does not render an archive that has not changed', async () => {
  const directory = scratchDirectory();
  const files = {
    'values.yaml': { size: 1 },
    'templates/a.yaml': '{{ if .Release.IsUpgrade }}{{ fail "give me my password" }}{{ end }}',
  };
  await packageChart(files, '1.0.0', directory);
  const { url } = await serveCharts(directory);
  const chart = await namespace.installChart('archive', { chart: `${url}/own-1.0.0.tgz`, repo: undefined, ...CHECKED });

  expect(await checkOnce(chart)).toMatchObject({
    reason: 'Deployed',
    internal: { attempt: { outcome: { result: 'Succeeded' } } },
  });
});
