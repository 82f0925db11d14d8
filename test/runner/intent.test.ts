/** What is deployed is what was meant. */
import { expect, test } from '@jest/globals';
import { after, annotate, CHECKED, checkOnce, edit, rollBack } from '../support/attempts.js';
import { FIXTURE_REPO } from '../support/environment.js';
import { condition, helmChart, RUN_ANNOTATION } from '../support/helm-chart.js';
import { inline } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { usePlugin } from '../support/plugin.js';
import { helmChartConfig, valuesSecret } from '../support/values-objects.js';
import { configMap, holding } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('intent');
const { plugin } = usePlugin(namespace);

test.concurrent('a null counts although a client-side apply drops it, and adding one upgrades', async () => {
  const files = {
    'values.yaml': { probe: { path: '/' }, a: { b: 1, c: 2, d: 3 } },
    'templates/a.yaml': configMap('nulls', { values: '{{ toYaml .Values | replace "\\n" "," | nospace }}' }),
  };
  const spec = { ...(await inline(files)), values: { probe: null } };
  // As text, so that kubectl itself applies it.
  const apply = (object: object) => namespace.apply(JSON.stringify(object));
  const values = async () => (await namespace.get('configmap', 'nulls')).data.values;
  const chart = await namespace.installChart('nulls', { ...spec, values: undefined });

  await after(chart, () => apply(helmChart('nulls', spec)));
  expect([(await namespace.get('helmchart', 'nulls')).spec.values, await values()]).toEqual([{}, 'a:,b:1,c:2,d:3']);

  await after(chart, () => apply(helmChart('nulls', { ...spec, set: { 'a.b': null } })));
  await after(chart, () => apply(helmChartConfig('nulls', { values: { a: { c: null } } })));
  expect(await values()).toBe('a:,d:3');
});

test.concurrent('a rotation does not end a rollback, and an edit does', async () => {
  await namespace.apply(valuesSecret('rotated', 'password: first'));
  const chart = await namespace.installChart('rotated', { valuesSecrets: [{ name: 'rotated' }], set: { a: 'good' } });
  await edit(chart, { set: { a: 'bad' } });
  await rollBack(chart, 1);

  await namespace.apply(valuesSecret('rotated', 'password: second'));
  // This edit shapes no release. Its answer shows that the controller has looked since.
  await chart.apply({ timeout: 99 });
  await chart.reaches('RolledBack');
  expect(await chart.values()).toMatchObject({ a: 'good', password: 'first' });

  await edit(chart, { set: { a: 'fixed' } });
  expect(await chart.values()).toMatchObject({ a: 'fixed', password: 'second' });
});

test.concurrent('run keeps the version, and run --latest takes the newest, once', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('pinned', { ...repository.range, version: undefined });
  await repository.publish('2.0.0');

  expect((await annotate(chart, RUN_ANNOTATION, 'now')).release).toMatchObject({ revision: 2, chartVersion: '1.0.0' });
  expect((await after(chart, () => plugin('run', 'pinned', '--latest'))).release.chartVersion).toBe('2.0.0');

  await repository.publish('3.0.0');
  await edit(chart, { set: { colour: 'red' } });
  await after(chart, () => plugin('run', 'pinned'));
  expect(await live(chart)).toEqual({ version: '2.0.0', colour: 'red' });
});

test.concurrent("an object that has Flux's switch is exempt from drift", async () => {
  const marked = (name: string, place: string) =>
    configMap(
      name,
      { a: 'chart' },
      { metadata: { name, [place]: { 'helm.toolkit.fluxcd.io/driftDetection': 'disabled' } } },
    );
  const objects = [
    marked('labelled', 'labels'),
    marked('annotated', 'annotations'),
    configMap('watched', { a: 'chart' }),
  ];
  const chart = await namespace.installChart('exempt', { ...holding(...objects), ...CHECKED, driftPolicy: 'Correct' });
  for (const { metadata } of objects) await namespace.patch(`configmap/${metadata.name}`, { data: { a: 'edited' } });

  const status = await checkOnce(chart);

  expect(condition(status, 'Drifted').message).toBe('Repaired ConfigMap watched: /data/a');
});

test.concurrent('status names every mistake at once', async () => {
  const chart = await namespace.applyChart('mistakes', { repo: FIXTURE_REPO, valuesContent: 'a: [b', timeout: '25h' });

  expect((await chart.reaches('InvalidValues')).message).toMatch(
    /spec.valuesContent: line 1 is not YAML.*spec.timeout: /,
  );
});
