import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { anyValues } from '../support/any-values.js';
import type { Chart } from '../support/chart.js';
import { startGate } from '../support/gate.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { expectUninstalled } from '../support/releases.js';
import { fromMirror } from '../support/render.js';
import { helmChartConfig, together, valuesConfigMap, valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('references');

/** For a change outside the HelmChart, which leaves its generation as it was. */
const deployedAt = (chart: Chart, revision: number) =>
  chart.until(
    `deploy revision ${revision}`,
    (status) => status.release?.revision === revision && condition(status, 'Ready').status === 'True',
  );

test.concurrent('every source of values applies in the documented order', async () => {
  const order = [
    ...['valuesContent', 'values', 'valuesTemplate', 'fromSecret', 'fromConfigMap', 'firstKey', 'secondKey'],
    ...['configContent', 'configValues', 'configSecret', 'set', 'setString'],
  ];
  // Each source sets its own key and those of all above it, so each key shows the highest source that set it.
  const of = (source: string) => Object.fromEntries(order.slice(order.indexOf(source)).map((key) => [key, source]));
  const text = (source: string) => JSON.stringify(of(source));
  await namespace.apply(
    together(
      valuesConfigMap('order-values', text('fromConfigMap')),
      valuesSecret('order', { from: text('fromSecret'), z: text('firstKey'), a: text('secondKey') }),
      valuesSecret('order-config', text('configSecret')),
    ),
  );
  const chart = await namespace.installChart('order', {
    valuesContent: text('valuesContent'),
    values: of('values'),
    valuesTemplate: of('valuesTemplate'),
    valuesFrom: [
      { kind: 'Secret', name: 'order', key: 'from' },
      { kind: 'ConfigMap', name: 'order-values' },
    ],
    valuesSecrets: [{ name: 'order', keys: ['z', 'a'] }],
    set: of('set'),
    setString: of('setString'),
  });
  await namespace.apply(
    helmChartConfig('order', {
      valuesContent: text('configContent'),
      values: of('configValues'),
      valuesSecrets: [{ name: 'order-config' }],
    }),
  );

  await deployedAt(chart, 2);
  expect(await chart.values()).toMatchObject(Object.fromEntries(order.map((source) => [source, source])));
});

test.concurrent('changed content upgrades, unless updates are ignored, and changed metadata does not', async () => {
  await namespace.apply(together(valuesConfigMap('watched', 'a: 1'), valuesSecret('unwatched', 'b: 1')));
  const chart = await namespace.installChart('changes', {
    valuesFrom: [
      { kind: 'ConfigMap', name: 'watched' },
      { kind: 'Secret', name: 'late', optional: true },
    ],
    valuesSecrets: [
      { name: 'unwatched', ignoreUpdates: true },
      { name: 'never-there', ignoreUpdates: true },
    ],
  });

  const labelled = valuesConfigMap('watched', { 'values.yaml': 'a: 1', unused: 'x' });
  const metadata = { name: 'watched', labels: { team: 'web' } };
  await namespace.apply(together({ ...labelled, metadata }, valuesSecret('unwatched', 'b: 2')));
  await chart.settled();
  expect(await chart.jobs()).toHaveLength(1);

  await namespace.apply(valuesConfigMap('watched', 'a: 2'));
  await deployedAt(chart, 2);
  await namespace.apply(valuesSecret('late', 'c: 1'));
  await deployedAt(chart, 3);
  expect(await chart.values()).toMatchObject({ a: 2, b: 2, c: 1 });
});

test.concurrent('a missing reference is named and heals, and an uninstall does not need it', async () => {
  const chart = await namespace.applyChart('missing', { valuesSecrets: [{ name: 'awaited' }] });
  const says = (words: string) => chart.until(words, (status) => condition(status, 'Ready').message.includes(words));
  const status = await chart.reaches('ReferenceMissing');
  expect(status.message).toContain('spec.valuesSecrets[0]: Secret awaited does not exist');
  expect(trueConditions(status)).toEqual(['Reconciling']);

  await namespace.apply(valuesSecret('awaited', { other: 'a: 1' }));
  await says('Secret awaited has no entry values.yaml');
  expect(await chart.jobs()).toEqual([]);

  await namespace.apply(valuesSecret('awaited', 'a: 1'));
  await chart.ready();
  await namespace.kubectl('delete', 'secret', 'awaited');
  await says('Secret awaited does not exist');
  expect(await chart.values()).toMatchObject({ a: 1 });

  await chart.delete();
  await expectUninstalled(namespace, 'missing');
});

test.concurrent('a Job applies the content that its digest covers, though the Secret changes meanwhile', async () => {
  const gate = await startGate();
  await namespace.apply(valuesSecret('moving', 'word: before'));
  const chart = await namespace.applyChart('moving', { ...gate.spec, valuesSecrets: [{ name: 'moving' }] });
  await gate.reached();
  await namespace.apply(valuesSecret('moving', 'word: after'));

  // Helm has read its files by now. What a pod that started late would have read is what this one mounts.
  const [job] = await chart.jobs();
  const { secret } = job.spec.template.spec.volumes.find((volume) => volume.secret);
  const mounted = await namespace.get('secret', secret.secretName);
  const { INPUTS_DIGEST, ...files } = mounted.data;
  expect([mounted.immutable, Object.values(files), atob(INPUTS_DIGEST).length]).toEqual([
    true,
    [btoa('word: before')],
    32,
  ]);

  gate.open();
  await deployedAt(chart, 2);
  expect(await namespace.helm('get', 'values', 'moving', '--revision=1')).toContain('word: before');
  expect(await chart.values()).toEqual({ word: 'after' });
});

test.concurrent('arbitrary values, set and setString pass through the API server and a Job unchanged', async () => {
  const [{ spec, expected }] = fc.sample(anyValues(100), { seed: 2, numRuns: 1 });
  await namespace.installChart('arbitrary', { chart: 'mirror', ...spec });
  expect(fromMirror((await namespace.get('configmap', 'arbitrary')).data.base64)).toEqual(expected);
});

test.concurrent('a changed variable upgrades only the charts whose result changed', async () => {
  const variables = (text: string) =>
    namespace.apply(valuesConfigMap('helm-controller-variables', { 'variables.yaml': text }));
  await variables('{ env: test, nodes: 3, region: "north\\ninjected: true" }');
  const [sized, placed, prodOnly] = await Promise.all([
    namespace.installChart('sized', { valuesTemplate: { replicas: '{{cluster.nodes}}' } }),
    namespace.installChart('placed', { valuesTemplate: { host: 'web.{{cluster.region}}' } }),
    namespace.applyChart('prod-only', { ignoreWhen: '{{ne cluster.env "prod"}}' }),
  ]);
  expect(await placed.values()).toEqual({ colour: 'blue', size: 'small', host: 'web.north\ninjected: true' });
  expect((await prodOnly.reaches('Ignored')).message).toContain('spec.ignoreWhen is true');

  await prodOnly.apply({ valuesTemplate: { zone: '{{cluster.zone}}' } });
  await variables('{ env: prod, nodes: 5, region: "north\\ninjected: true" }');
  const status = await prodOnly.reaches('InvalidTemplate');
  expect(status.message).toContain('spec.valuesTemplate.zone: unknown variable cluster.zone');
  expect(await prodOnly.jobs()).toEqual([]);

  await variables('{ env: prod, nodes: 5, region: "north\\ninjected: true", zone: a }');
  await Promise.all([prodOnly.ready(), deployedAt(sized, 2)]);
  await Promise.all([placed.settled(), sized.settled()]);
  expect(await sized.values()).toMatchObject({ replicas: 5 });
  expect([(await sized.jobs()).length, (await placed.jobs()).length]).toEqual([2, 1]);
});
