import { expect, test } from '@jest/globals';
import { kubectl } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { Namespace } from '../support/namespace.js';
import {
  expectUninstalled,
  expectUntouched,
  gone,
  patchSpec,
  revisionsOf,
  startDeleting,
} from '../support/releases.js';
import { startRepository } from '../support/repository.js';
import { eventually, KUBECTL_TIMEOUT } from '../support/wait.js';
import { useController, useNamespace } from './support/harness.js';

const namespace = useNamespace('deletion');
const doomed = useNamespace('doomed');
const controller = useController([namespace, doomed]);

const deleteNamespace = ({ name }: Namespace) => kubectl(['delete', 'namespace', name, KUBECTL_TIMEOUT]);

test.concurrent('deleting a namespace lets its HelmCharts go, even protected ones, and leaves releases', async () => {
  await doomed.installChart('survivor', { targetNamespace: namespace.name, deletionProtection: true });

  await deleteNamespace(doomed);

  await expectUntouched(namespace, 'survivor');
  expect(await controller.logs()).toContain(`Release ${namespace.name}/survivor is left in place`);
});

test.concurrent('a HelmChart goes although its target namespace went first', async () => {
  const target = new Namespace(`${namespace.name}-target`);
  const chart = await namespace.installChart('evicted', { targetNamespace: target.name });
  await deleteNamespace(target);

  await chart.delete();

  await expect(namespace.get('namespace', target.name)).rejects.toThrow('NotFound');
});

test.concurrent('an uninstall needs no repository, Secret or valid spec, and ignore does not stop it', async () => {
  const repository = await startRepository();
  await repository.publish('1.0.0');
  await namespace.kubectl('create', 'secret', 'generic', 'fleeting', '--from-literal=values.yaml=colour: red');
  const valuesSecrets = [{ name: 'fleeting', keys: ['values.yaml'] }];
  const chart = await namespace.installChart('ignored', { repo: repository.url, valuesSecrets });
  repository.goDown();
  await namespace.kubectl('delete', 'secret', 'fleeting');
  await chart.apply({ ignore: true, valuesContent: 'a: b: c' });
  await chart.reaches('Ignored');

  await chart.delete();

  await expectUninstalled(namespace, 'ignored');
});

test.concurrent.each([
  ['InvalidValues', { valuesContent: 'a: b: c' }, 0],
  ['ChartNotFound', { version: '9.9.9', backOffLimit: 0 }, 1],
])('a HelmChart that never installed (%s) goes without an uninstall Job', async (reason, spec, jobs) => {
  const chart = await namespace.applyChart(reason.toLowerCase(), spec);
  await chart.reaches(reason);

  await chart.delete();

  expect(await chart.jobs()).toHaveLength(jobs);
});

test.concurrent('a delete during an upgrade waits for Helm to finish, then uninstalls', async () => {
  const gate = await startGate();
  const chart = await namespace.installChart('busy');
  await chart.apply(gate.spec);
  await gate.reached();

  await startDeleting(chart);
  const { generation } = (await namespace.get('helmchart', 'busy')).metadata;
  const status = await chart.until('see the delete', (status) => status.observedGeneration === generation);
  expect(status.status).toBe('Running');
  expect(await chart.revisions()).toEqual(['deployed', 'pending-upgrade']);

  gate.open();
  await gone(chart);
  await expectUninstalled(namespace, 'busy');
});

test.concurrent('a pre-delete hook that fails is quoted in status, and Orphan lets go', async () => {
  const chart = await namespace.installChart('clingy', { chart: 'clingy', set: { image: IMAGES.job } });

  await startDeleting(chart);
  const { message } = await chart.reaches('HookFailed');
  expect(message).toContain('the backup volume is full');
  expect(message).toContain('deletionPolicy: Orphan');

  await patchSpec(chart, { deletionPolicy: 'Orphan' });
  await gone(chart);
  expect(await revisionsOf(namespace, 'clingy')).toEqual(['uninstalling']);
  await namespace.get('configmap', 'clingy');

  await namespace.helm('uninstall', 'clingy', '--no-hooks');
  await expectUninstalled(namespace, 'clingy');
});

test.concurrent('kubectl delete --cascade=foreground uninstalls', async () => {
  await namespace.installChart('foreground');

  await namespace.kubectl('delete', 'helmchart/foreground', '--cascade=foreground', KUBECTL_TIMEOUT);

  await expectUninstalled(namespace, 'foreground');
});

test.concurrent('deletionProtection makes kubectl delete fail until it is turned off', async () => {
  const chart = await namespace.installChart('protected', { deletionProtection: true });

  await expect(chart.delete()).rejects.toThrow('Set spec.deletionProtection to false');
  expect((await namespace.get('helmchart', 'protected')).metadata.deletionTimestamp).toBeUndefined();

  await chart.apply({ deletionProtection: false });
  await chart.delete();
  await expectUninstalled(namespace, 'protected');
});

test.concurrent('while a webhook that is down keeps the finalizer on, status says so', async () => {
  const chart = await namespace.installChart('held');
  await namespace.applyOwned({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: namespace.name },
    webhooks: [
      {
        name: 'down.example.test',
        clientConfig: { service: { namespace: namespace.name, name: 'absent' } },
        rules: [
          { apiGroups: ['helm.kubedex.com'], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['helmcharts'] },
        ],
        matchConditions: [
          { name: 'held', expression: `request.namespace == '${namespace.name}' && request.name == 'held'` },
        ],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });
  const probe = ['annotate', 'helmchart/held', 'probe=1', '--dry-run=server'];
  await eventually(() => expect(namespace.kubectl(...probe)).rejects.toThrow('down.example.test'));

  await startDeleting(chart);
  expect((await chart.reaches('ControllerBlocked')).message).toContain('failed calling webhook "down.example.test"');
  await kubectl(['delete', 'validatingwebhookconfiguration', namespace.name]);

  await gone(chart);
  expect(await revisionsOf(namespace, 'held')).toEqual([]);
  expect(await chart.jobs()).toHaveLength(2);
});
