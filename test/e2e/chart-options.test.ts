import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { cleanUp } from '../support/cleanup.js';
import { kubectl } from '../support/command.js';
import { Controller } from '../support/controller.js';
import { inCheckout } from '../support/environment.js';
import { useNamespace } from '../support/sandbox.js';
import { eventually } from '../support/wait.js';

const CHART = inCheckout('charts/helm-controller');
const namespace = useNamespace('options');
const controller = new Controller(namespace, {});
cleanUp(() => controller.uninstall());

async function freePort() {
  const server = createServer().listen(0);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

test("with bootstrap.enabled the controller leads from the host's network, and upgrades on a single node", async () => {
  const slice = JSON.parse(await kubectl(['get', 'endpointslice/kubernetes', '--namespace=default', '--output=json']));
  const [host] = slice.endpoints[0].addresses;
  const values = { port: await freePort(), bootstrap: { enabled: true, apiServer: `${host}:${slice.ports[0].port}` } };

  await controller.install(values);
  const { metadata, spec, status } = await controller.pod();
  expect(status.podIP).toBe(status.hostIP);
  expect(spec.tolerations).toContainEqual({ key: 'node.kubernetes.io/not-ready', operator: 'Exists' });
  expect(spec.containers[0].env).toContainEqual({ name: 'KUBERNETES_SERVICE_HOST', value: host });

  await controller.install({ ...values, logLevel: 'debug' });
  expect((await controller.pod()).metadata.name).not.toBe(metadata.name);
});

test("a shard shares that release's namespace and runner, and holds a Lease of its own", async () => {
  const install = (...flags: string[]) =>
    namespace.helm('install', 'shard', CHART, '--set=crds.install=false,chartSelector=shard=a', ...flags);
  await expect(install('--dry-run=server')).rejects.toThrow('"helm-runner"');

  await install('--set=runner.create=false');
  await eventually(async () => {
    const leases = await namespace.list('leases');
    const { spec } = leases.find(({ metadata }) => metadata.name.startsWith('shard-'));
    // A renewal needs the Role to name this very Lease.
    expect(spec.renewTime).not.toBe(spec.acquireTime);
  });
});

test.each([
  ['rbac.namespaced=true,watchAllNamespaces=true', 'needs a ClusterRole'],
  ['rbac.namespace=true', "don't meet the specifications"],
])('the chart refuses %s', (values, message) =>
  expect(namespace.helm('template', CHART, `--set=${values}`)).rejects.toThrow(message),
);

test("the chart's values become the controller's settings and the cluster's variables", async () => {
  const values = 'defaultApproval=Risky,defaultDeletionPolicy=Orphan,minInterval=2s,workloads.watch=false';
  const more = 'notifications.delay=3s,clusterVariables.own=1.1.0';
  const manifest = await namespace.helm('template', 'helm-controller', CHART, `--set=${values},${more}`);
  const objects = parseAllDocuments(manifest).map((document) => document.toJS());
  const ofKind = (kind: string) => objects.find((object) => object?.kind === kind);

  const { env } = ofKind('Deployment').spec.template.spec.containers[0];
  expect(Object.fromEntries(env.map(({ name, value }) => [name, value]))).toMatchObject({
    DEFAULT_APPROVAL: 'Risky',
    DEFAULT_DELETION_POLICY: 'Orphan',
    MIN_INTERVAL: '2s',
    WATCH_WORKLOADS: 'false',
    NOTIFICATION_DELAY: '3s',
    CLUSTER_VARIABLES: `${namespace.name}/helm-controller-variables`,
  });
  expect(ofKind('ConfigMap')).toMatchObject({
    metadata: { name: 'helm-controller-variables' },
    data: { 'variables.yaml': 'own: 1.1.0' },
  });
});
