/** The steps of docs/migration.md, on what the other controllers leave behind. Neither of them is run. */
import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { kubectl } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { helmChart } from '../support/helm-chart.js';
import { helmByHand, revisionsOf } from '../support/releases.js';
import { valuesConfigMap } from '../support/values-objects.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('migration');

const waitFor = (name: string, what: string) =>
  namespace.kubectl('wait', `--for=${what}`, `helmcharts.helm.kubedex.com/${name}`, KUBECTL_TIMEOUT);

test.concurrent("a k3s manifest with another apiVersion takes over k3s's Helm 3 release in place", async () => {
  const values = { colour: 'red', size: 'large', rbac: { enabled: true }, replicas: 2 };
  await helmByHand(namespace, 'web', { helm: 'helm3', values: JSON.stringify(values) });
  const before = await namespace.get('configmap', 'web');

  const manifest = await readFile(inCheckout('test/fixtures/k3s/web.yaml'), 'utf8');
  await namespace.apply(manifest.replaceAll('helm.cattle.io/v1', 'helm.kubedex.com/v1'));
  await waitFor('web', 'condition=Ready');

  expect(await namespace.get('configmap', 'web')).toMatchObject({
    metadata: { uid: before.metadata.uid },
    data: before.data,
  });
  expect(await revisionsOf(namespace, 'web')).toEqual(['superseded', 'deployed']);
});

test.concurrent("a Kubedex HelmChart changes nothing until takeOwnership adopts Tiller's objects", async () => {
  const input = JSON.stringify(valuesConfigMap('legacy', { values: 'old' }));
  await kubectl(['create', `--namespace=${namespace.name}`, '--field-manager=tiller', '--filename=-'], { input });
  const before = await namespace.get('configmap', 'legacy');
  const chart = helmChart('legacy', { chart: 'stable/echo', valuesContent: 'colour: red', set: { replicas: 2 } });
  const { metadata } = await namespace.apply({
    ...chart,
    metadata: { name: 'legacy', finalizers: ['finalizer.helm.kubedex.com'] },
  });
  const ownerReferences = [{ apiVersion: chart.apiVersion, kind: chart.kind, name: 'legacy', uid: metadata.uid }];
  const leftover = await namespace.apply({
    ...valuesConfigMap('', 'colour: red'),
    metadata: { name: 'chart-values-legacy', ownerReferences },
  });

  await waitFor('legacy', 'jsonpath={.status.conditions[?(@.type=="Ready")].reason}=ObjectExists');
  expect(await namespace.get('configmap', 'legacy')).toEqual(before);

  await namespace.kubectl('patch', 'helmchart/legacy', '--type=merge', '--patch={"spec":{"takeOwnership":true}}');
  await waitFor('legacy', 'condition=Ready');
  const after = await namespace.get('configmap', 'legacy');
  expect(after.metadata.uid).toBe(before.metadata.uid);
  expect(JSON.parse(after.data.values)).toMatchObject({ colour: 'red', replicas: 2 });
  expect(await namespace.get('configmap', 'chart-values-legacy')).toEqual(leftover);
});
