import { afterAll, expect, test } from '@jest/globals';
import { kubectl, run } from '../../support/command.js';
import { inCheckout, NODE_ADDRESS } from '../../support/environment.js';
import { useController, useNamespace } from '../../support/sandbox.js';
import { eventually } from '../../support/wait.js';

const namespace = useNamespace('bootstrap');
useController(namespace, {
  limits: { privilegedNamespaces: [namespace.name] },
  bootstrap: { apiServer: `${NODE_ADDRESS}:6443` },
});

const node = async () => JSON.parse(await kubectl(['get', 'nodes', '--output=json'])).items[0];
const readiness = async () => (await node()).status.conditions.find(({ type }) => type === 'Ready');

async function turnCni(state: 'on' | 'off') {
  await run(inCheckout('test/cluster/cni'), [state]);
  await eventually(async () => {
    const taints = (await node()).spec.taints ?? [];
    expect(taints.some(({ key }) => key === 'node.kubernetes.io/not-ready')).toBe(state === 'off');
  });
}

afterAll(() => turnCni('on'));

test('on a node without a CNI, a bootstrap chart installs, and another waits for the network', async () => {
  await turnCni('off');

  const [network, app] = await Promise.all([
    namespace.installChart('network', { bootstrap: true }),
    namespace.applyChart('app'),
  ]);
  expect((await app.reaches('JobBlocked')).message).toContain('untolerated taint');
  expect(await readiness()).toMatchObject({ status: 'False', message: expect.stringContaining('cni plugin') });

  await turnCni('on');
  await app.ready();

  await network.apply({ bootstrap: undefined });
  await network.settled();
  expect(await network.jobs()).toHaveLength(1);
});
