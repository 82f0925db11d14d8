import { beforeAll, expect, test } from '@jest/globals';
import type { Chart } from '../support/chart.js';
import { cleanUp } from '../support/cleanup.js';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { fromPod, total } from '../support/metrics.js';
import { useNamespace } from '../support/sandbox.js';
import { eventually, KUBECTL_TIMEOUT } from '../support/wait.js';

const namespace = useNamespace('shards');
const SHARDS = ['a', 'b'];

beforeAll(() =>
  Promise.all(
    SHARDS.map(async (shard) => {
      const release = `helm-controller-${shard}`;
      cleanUp(() => namespace.helm('uninstall', release, '--ignore-not-found'));
      const values = { crds: { install: false }, chartSelector: `shard=${shard}`, runner: { create: shard === 'a' } };
      const args = [release, inCheckout('charts/helm-controller'), `--namespace=${namespace.name}`, '--values=-'];
      await run('helm', ['install', ...args], { input: JSON.stringify(values) });
      await namespace.kubectl('rollout', 'status', `deployment/${release}`, KUBECTL_TIMEOUT);
    }),
  ),
);

const moveTo = (shard: string, { name }: Chart) =>
  namespace.kubectl('label', '--overwrite', `helmchart/${name}`, `shard=${shard}`);

const podOf = async (shard: string) =>
  (await namespace.list('pods', `--selector=app.kubernetes.io/instance=helm-controller-${shard}`))[0];

/** The shards whose metrics have the chart. */
async function shardsOf({ name }: Chart) {
  const texts = await Promise.all(SHARDS.map(async (shard) => (await fromPod(await podOf(shard), '/metrics')).text()));
  return SHARDS.filter((_, index) => total(texts[index], 'chart_ready', { chart: name }) !== undefined);
}

test('each shard leads, through a Lease of its own', async () => {
  const pods = await Promise.all(SHARDS.map(podOf));
  const leases = await namespace.list('leases');

  expect(leases.map(({ spec }) => spec.holderIdentity.split('_')[0])).toEqual(
    pods.map(({ metadata }) => metadata.name),
  );
});

test('a chart moves between shards, even while Helm runs, and is installed only once', async () => {
  const gate = await startGate();
  const stray = await namespace.applyChart('stray');
  const chart = await namespace.applyChart('mover', gate.spec);
  await moveTo('a', chart);
  await gate.reached();
  expect(await shardsOf(chart)).toEqual(['a']);

  await moveTo('b', chart);
  await eventually(async () => expect(await shardsOf(chart)).toEqual(['b']));
  gate.open();
  await chart.ready();
  await eventually(async () => {
    const metrics = await (await fromPod(await podOf('a'), '/metrics')).text();
    expect([total(metrics, 'jobs_running'), total(metrics, 'jobs_total')]).toEqual([0, undefined]);
  });

  await moveTo('a', chart);
  await chart.settled();
  expect(await chart.jobs()).toHaveLength(1);
  expect(await chart.revisions()).toEqual(['deployed']);

  // Both shards have seen changes that came after it.
  const untouched = await namespace.get('helmchart', stray.name);
  expect([untouched.status, untouched.metadata.finalizers]).toEqual([{ observedGeneration: -1 }, undefined]);
});
