import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { loadKubeConfig } from '../../src/kube/kubeconfig.js';
import { Transport } from '../../src/kube/transport.js';
import { run } from '../support/command.js';
import type { ControllerChild } from '../support/controller-child.js';
import { startLink, type Link } from '../support/controller-link.js';
import { startController } from '../support/controller-process.js';
import { inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import type { Namespace } from '../support/namespace.js';
import { createRunnerAccount } from '../support/runner-account.js';
import { useNamespace, useSandbox } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { eventually } from '../support/wait.js';

const replicas = useSandbox('replicas', { replicas: 2 });
const killed = useNamespace('killed');
const stopped = useNamespace('stopped');

const start = (namespace: Namespace, env = {}) =>
  startController(inCheckout('dist/helm-controller.js'), [], { WATCH_NAMESPACE: namespace.name, ...env });

async function startPair(namespace: Namespace, leaderEnv = {}) {
  const leader = start(namespace, leaderEnv);
  await leader.leads();
  const standby = start(namespace);
  await standby.ready();
  return { leader, standby };
}

async function expectNoRerunAcross(namespace: Namespace, takeover: () => Promise<unknown>) {
  const gate = await startGate();
  const [idle, busy] = await Promise.all([namespace.installChart('idle'), namespace.applyChart('busy', gate.spec)]);
  await gate.reached();

  await takeover();
  gate.open();

  for (const chart of [idle, busy]) {
    await chart.settled();
    expect(await chart.jobs()).toHaveLength(1);
    expect(await chart.revisions()).toEqual(['deployed']);
  }
}

/** An account whose requests the audit log tells apart, refused ones included. */
async function auditedAccount(namespace: Namespace) {
  await namespace.kubectl('create', 'serviceaccount', 'audited');
  const account = `${namespace.name}:audited`;
  await namespace.kubectl(
    'create',
    'rolebinding',
    'audited',
    '--clusterrole=cluster-admin',
    `--serviceaccount=${account}`,
  );
  return {
    token: (await namespace.kubectl('create', 'token', 'audited')).trim(),
    async writtenResources() {
      const lines = await run('grep', ['-F', `"system:serviceaccount:${account}"`, process.env.CLUSTER_AUDIT_LOG]);
      const requests = lines
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const writes = requests.filter(
        ({ verb, user }) => user.username.endsWith(account) && !['get', 'list', 'watch'].includes(verb),
      );
      return [...new Set(writes.map(({ objectRef }) => objectRef.resource))];
    },
  };
}

test.concurrent("of the chart's two replicas one leads, and the other takes over after a clean stop", async () => {
  const { namespace, controller } = replicas;

  await expectNoRerunAcross(namespace, async () => {
    const [leader, pods] = await Promise.all([controller.pod(), controller.pods()]);
    const standbys = pods.filter(({ metadata }) => metadata.uid !== leader.metadata.uid);
    expect(standbys).toHaveLength(1);
    expect(await namespace.kubectl('logs', standbys[0].metadata.name)).not.toContain('"leading"');

    await namespace.kubectl('delete', 'pod', leader.metadata.name, '--wait=false');
    expect((await controller.pod()).metadata.uid).not.toBe(leader.metadata.uid);
  });
});

test.concurrent('a standby takes over after a kill, and reruns nothing', async () => {
  const [{ leader, standby }] = await Promise.all([startPair(killed), createRunnerAccount(killed)]);

  await expectNoRerunAcross(killed, () => {
    leader.signal('SIGKILL');
    return standby.leads();
  });
});

test.concurrent('a standby that stops leaves the Lease alone, and a leader that stops releases it', async () => {
  const { leader, standby } = await startPair(stopped);
  const holder = async () => (await stopped.get('lease', 'helm-controller')).spec.holderIdentity ?? '';

  expect(await standby.terminate()).toMatchObject({ code: 0 });
  const identity = await holder();
  expect(leader.output).toContain(`"identity":"${identity}"`);

  expect(await leader.terminate()).toMatchObject({ code: 0 });
  expect(await holder()).toBe('');
});

type Switch = (leader: ControllerChild, link: Link) => void;

test.concurrent.each<[string, Namespace, Switch, Switch]>([
  ['paused', useNamespace('paused'), (leader) => leader.signal('SIGSTOP'), (leader) => leader.signal('SIGCONT')],
  ['cut off', useNamespace('cut-off'), (_, link) => link.freeze(), (_, link) => link.thaw()],
])(
  'a leader that was %s writes nothing after losing the Lease, until it leads again',
  async (_, namespace, stop, resume) => {
    const account = await auditedAccount(namespace);
    const link = await startLink(join(scratchDirectory(), 'kubeconfig'), account.token);
    const { leader, standby } = await startPair(namespace, link.env);

    stop(leader, link);
    // The news of this chart waits in the old leader's watch, and asks for a finalizer.
    const chart = await namespace.applyChart('late', { ignore: true });
    await standby.leads();
    await chart.reaches('Ignored');
    resume(leader, link);
    await leader.stepsDown();

    await chart.apply({ timeout: 60 });
    await chart.reaches('Ignored');
    expect(await account.writtenResources()).toEqual(['leases']);

    await standby.terminate();
    await chart.apply({ timeout: 61 });
    await chart.reaches('Ignored');
    await eventually(async () => expect(await account.writtenResources()).toContain('helmcharts'));
  },
);

// It only waits, for half a minute, so it does that while the tests above wait for their Leases.
test.concurrent(
  'an idle connection is closed before the API server closes it, so no request meets one that is closing',
  async () => {
    const response = await new Transport(loadKubeConfig(), () => undefined).raw({ path: '/version' });
    const { socket } = response;
    await text(response);

    const closedByServer = once(socket, 'end').then(() => 'the API server');
    const closed = once(socket, 'close').then(() => 'the client');

    expect(await Promise.race([closedByServer, closed])).toBe('the client');
  },
);
