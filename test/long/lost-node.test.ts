/** What happens on a real second node that is cut off, or drained. */
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { kubectl, run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { configMap, gatedHook, holding } from '../support/verbatim.js';
import { eventually, KUBECTL_TIMEOUT } from '../support/wait.js';

const secondNode = (verb: string) => run(inCheckout('test/cluster/second-node'), [verb]);
const hostname = 'kubernetes.io/hostname';
const preference = { matchExpressions: [{ key: hostname, operator: 'In', values: ['node2'] }] };
const nodeAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] };
const ON_FIRST = { nodeSelector: { [hostname]: 'node1' } };

beforeAll(() => secondNode('start'));
cleanUp(() => secondNode('stop'));
const namespace = useNamespace('lost');
const controller = useController(namespace, ON_FIRST);

afterEach(async () => {
  await secondNode('heal');
  await kubectl(['uncordon', 'node2']);
  await eventually(async () => expect((await namespace.get('node', 'node2')).spec.taints).toBeUndefined());
});

const versionOf = async ({ name }) => (await namespace.get('configmap', name)).data.version;

/** An upgrade to version 2 whose Helm is on the second node, and waits there for a hook. */
async function upgradeOnSecondNode(name: string) {
  const gate = await startGate();
  const hook = gatedHook(name, 'pre-upgrade', gate);
  // Kubernetes would otherwise wait five minutes before it gives up a pod on a lost node.
  const tolerations = [
    { key: 'node.kubernetes.io/unreachable', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 1 },
  ];
  const job = { affinity: { nodeAffinity }, tolerations };
  const chart = await namespace.installChart(name, {
    ...holding(configMap(name, { version: '1' })),
    job,
    timeout: '1h',
  });
  await chart.apply(holding(configMap(name, { version: '2' }), { ...hook, spec: { ...hook.spec, ...ON_FIRST } }));
  await gate.reached();
  const pod = (await chart.labelled('pods')).find(({ status }) => status.phase === 'Running');
  expect(pod.spec.nodeName).toBe('node2');
  return { chart, gate, pod: pod.metadata.name };
}

test('a node that is drained in the middle of an upgrade leaves it to the other', async () => {
  const { chart, gate } = await upgradeOnSecondNode('drained');

  await kubectl(['drain', 'node2', '--delete-emptydir-data', '--force', KUBECTL_TIMEOUT]);
  gate.open();

  await chart.ready();
  expect([await versionOf(chart), await chart.revisions()]).toEqual(['2', ['superseded', 'failed', 'deployed']]);
});

test('a Helm that is cut off is locked out before the next one starts, and changes nothing when it is back', async () => {
  const { chart, gate, pod } = await upgradeOnSecondNode('cut');
  const token = await namespace.kubectl(
    'create',
    'token',
    'helm-runner',
    '--bound-object-kind=Pod',
    `--bound-object-name=${pod}`,
  );
  const review = JSON.stringify({
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'TokenReview',
    spec: { token: token.trim() },
  });
  const mayWrite = async () =>
    !!JSON.parse(await kubectl(['create', '--filename=-', '--output=json'], { input: review })).status.authenticated;
  expect(await mayWrite()).toBe(true);

  await secondNode('cut');
  await chart.apply(holding(configMap('cut', { version: '3' })));
  await namespace.kubectl('wait', '--for=jsonpath={.metadata.deletionTimestamp}', `pod/${pod}`, KUBECTL_TIMEOUT);
  await chart.until('end the lost attempt', ({ internal: { attempt } }) => !!attempt.outcome || attempt.number > 2);
  expect(await mayWrite()).toBe(false);
  await chart.ready();

  // The old Helm is still there, and its hook now ends.
  expect((await namespace.get('pod', pod)).status.phase).toBe('Running');
  gate.open();
  await secondNode('heal');
  await namespace.kubectl('wait', '--for=delete', `pod/${pod}`, KUBECTL_TIMEOUT);
  expect([await versionOf(chart), await chart.revisions()]).toEqual(['3', ['superseded', 'failed', 'deployed']]);
  await chart.settled();
});

test('a leader that is cut off gives way to the standby, and starts nothing when it is back', async () => {
  const labelSelector = { matchLabels: { 'app.kubernetes.io/name': 'helm-controller' } };
  const podAntiAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: hostname, labelSelector }],
  };
  const spread = { nodeSelector: {}, affinity: { nodeAffinity, podAntiAffinity } };
  await controller.install(spread);
  await controller.install({ ...spread, replicas: 2 });
  const leader = await controller.pod();
  expect(leader.spec.nodeName).toBe('node2');
  const chart = await namespace.installChart('led', { ...holding(configMap('led', { version: '1' })), job: ON_FIRST });

  await secondNode('cut');
  await chart.apply(holding(configMap('led', { version: '2' })));
  await chart.ready();
  expect((await controller.pod()).spec.nodeName).toBe('node1');

  await secondNode('heal');
  await eventually(async () =>
    expect(await namespace.kubectl('logs', leader.metadata.name)).toContain('lost the lease'),
  );
  await chart.settled();
  expect([await versionOf(chart), await chart.revisions()]).toEqual(['2', ['superseded', 'deployed']]);
  expect(await chart.jobs()).toHaveLength(2);
});
