import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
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
