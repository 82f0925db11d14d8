import { expect, test } from '@jest/globals';
import { expectNoTrace } from '../support/access.js';
import { IMAGES } from '../support/environment.js';
import { trueConditions } from '../support/helm-chart.js';
import { customKind, inline } from '../support/own-chart.js';
import { APPROVE, approve, planOf } from '../support/plans.js';
import { revisionsOf } from '../support/releases.js';
import { startRepository } from '../support/repository.js';
import { valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('approval');

const ROLLBACK = 'helm.kubedex.com/rollback';
const manual = { approval: 'Manual' };

const shop = await inline({
  'templates/all.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { colour: {{ .Values.colour }}, url: "db://app:{{ .Values.password }}@db" }
---
apiVersion: v1
kind: Secret
metadata: { name: {{ .Release.Name }} }
stringData: { token: made-by-the-chart-{{ .Values.colour }} }
{{- if .Values.storage }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: {{ .Release.Name }} }
spec: { accessModes: [ReadWriteOnce], storageClassName: "", resources: { requests: { storage: 1Mi } } }
{{- end }}`,
});

test.concurrent.each([
  ['Helm 4', 'shop4', undefined],
  ['Helm 3', 'shop3', IMAGES.jobWithHelm3],
])('with %s, a plan changes nothing, flags the loss of a claim and shows no secret', async (_, name, jobImage) => {
  const objects = () => namespace.list('configmaps,secrets,pvc', `--field-selector=metadata.name=${name}`);
  await namespace.apply(valuesSecret(`${name}-values`, 'password: old-marker-51c7'));
  const chart = await namespace.applyChart(name, {
    ...shop,
    ...manual,
    jobImage,
    wait: false,
    values: { colour: 'blue', storage: true },
    valuesSecrets: [{ name: `${name}-values`, keys: ['values.yaml'] }],
  });

  const install = await planOf(chart);
  expect(install).toMatchObject({ add: 3, change: 0, remove: 0, chartVersion: '1.0.0' });
  expect(install.log).toContain('+  colour: blue');
  expect([await objects(), await revisionsOf(namespace, name)]).toEqual([[], []]);
  await approve(chart, install);
  const installed = await objects();

  await namespace.apply(valuesSecret(`${name}-next`, 'password: new-marker-9e02'));
  await chart.apply({
    values: { colour: 'green', storage: false },
    valuesSecrets: [{ name: `${name}-next`, keys: ['values.yaml'] }],
  });
  const upgrade = await planOf(chart, install);
  expect(upgrade).toMatchObject({ add: 0, change: 2, remove: 1 });
  expect(upgrade.changes[0]).toEqual({ action: 'Remove', object: `PersistentVolumeClaim ${name}`, destructive: true });
  expect(upgrade.message).toContain(`IT DELETES PersistentVolumeClaim ${name}`);
  for (const line of ['-  colour: blue', '+  colour: green', '+  token: (hidden, changed)'])
    expect(upgrade.log).toContain(line);
  await expectNoTrace(chart, controller, 'old-marker-51c7', 'new-marker-9e02');
  expect(install.log + upgrade.log).not.toContain('made-by-the-chart');
  expect([await objects(), await revisionsOf(namespace, name)]).toEqual([installed, ['deployed']]);

  await chart.apply({ values: { colour: 'blue', password: 'now-plain' }, valuesSecrets: undefined });
  expect((await planOf(chart, upgrade)).log).toContain('+  url: db://app:now-plain@db');
  await expectNoTrace(chart, controller, 'old-marker-51c7');
});

test.concurrent('an approval of a plan that an edit has voided applies nothing', async () => {
  const chart = await namespace.applyChart('stale', { ...manual, set: { colour: 'red' } });
  const first = await planOf(chart);
  await chart.apply({ set: { colour: 'green' } });

  await chart.annotate(APPROVE, first.id);
  const second = await planOf(chart, first);
  expect(await revisionsOf(namespace, 'stale')).toEqual([]);

  const { history } = await approve(chart, second);
  expect(history.map(({ action }) => action)).toEqual(['Apply', 'Plan', 'Plan']);
  expect(await chart.values()).toMatchObject({ colour: 'green' });
});

test.concurrent(
  'the approved version is applied though a newer one is out, once its new archive is planned',
  async () => {
    const repository = await startRepository();
    await repository.publish('1.0.0', { colour: 'planned' });
    const chart = await namespace.applyChart('exact', { ...manual, repo: repository.url, version: '1.x' });
    const first = await planOf(chart);

    await repository.publish('1.0.0', { colour: 'republished' });
    await chart.annotate(APPROVE, first.id);
    const second = await planOf(chart, first);
    await chart.event('PlanOutdated');
    expect(second.log).toContain('republished');
    expect(await revisionsOf(namespace, 'exact')).toEqual([]);

    await repository.publish('1.1.0', { colour: 'newer' });
    expect((await approve(chart, second)).release.chartVersion).toBe('1.0.0');
    expect(await chart.values()).toEqual({ colour: 'republished' });
  },
);

test.concurrent('a chart that uses its own CRD can be planned before the CRD exists', async () => {
  const gadget = await customKind(namespace, 'gadget');
  const source = await inline({ 'crds/gadget.yaml': gadget.crd(), 'templates/gadget.yaml': gadget.object });
  const chart = await namespace.applyChart('gadget', { ...source, ...manual });

  const plan = await planOf(chart);

  expect(plan.changes.map(({ object }) => object)).toEqual([
    `CustomResourceDefinition ${gadget.name}`,
    'Gadget gadget',
  ]);
  await chart.event('PlanApproximate');
  await expect(gadget.description()).rejects.toThrow('NotFound');
});

test.concurrent('a rollback stays through other edits and a mistyped request, until the inputs change', async () => {
  const chart = await namespace.installChart('back', { set: { colour: 'red' } });
  await chart.apply({ set: { colour: 'green' } });
  await chart.ready();

  await chart.annotate(ROLLBACK, '1');
  const status = await chart.reaches('RolledBack');
  expect(status.message).toContain('rollback to revision 1, and differs from the spec');
  expect(trueConditions(status)).toEqual(['Stalled']);
  await chart.apply({ timeout: 200 });
  await chart.reaches('RolledBack');

  await chart.annotate(ROLLBACK, '9');
  expect((await chart.reaches('RevisionNotFound')).message).toContain('no revision 9. The release has: 3, 2, 1');
  await namespace.kubectl('annotate', 'helmchart/back', `${ROLLBACK}-`);
  await chart.reaches('RolledBack');
  expect(await chart.values()).toMatchObject({ colour: 'red' });

  await chart.apply({ set: { colour: 'yellow' } });
  expect((await chart.ready()).release.revision).toBe(4);
  expect(await chart.values()).toMatchObject({ colour: 'yellow' });
});

test.concurrent(
  'a rollback annotation that is no revision is named, and a served one does not hold up an edit',
  async () => {
    const chart = await namespace.installChart('typo');

    await chart.annotate(ROLLBACK, 'previous');
    expect((await chart.reaches('InvalidSpec')).message).toContain(ROLLBACK);
    expect(await chart.jobs()).toHaveLength(1);

    await chart.annotate(ROLLBACK, '1@again');
    await chart.reaches('RolledBack');
    await chart.apply({ set: { colour: 'red' } });
    expect((await chart.ready()).release.revision).toBe(3);
  },
);
