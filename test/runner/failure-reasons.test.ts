/** A failure has the reason of the step that failed, and is retried if anything but its inputs had a part in it. */
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { asHook } from '../support/annotated.js';
import { CHECKED, checkOnce, edit, rests } from '../support/attempts.js';
import { packageEcho, sendFile } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { customKind, inline } from '../support/own-chart.js';
import { ownRepository } from '../support/own-repository.js';
import { attemptOf } from '../support/record.js';
import { gone, revisionsOf, startDeleting } from '../support/releases.js';
import { listen } from '../support/server.js';
import { claim, configMap, deployment, deploymentWith, holding, refused } from '../support/verbatim.js';
import { addBrokenWebhook } from '../support/webhook.js';
import { job } from '../support/workloads.js';
import { NO_EARLY_CHECKS, useRunner } from './support/harness.js';

const { namespace } = useRunner('reasons', NO_EARLY_CHECKS);

const ONCE = { backOffLimit: 0, wait: false };
const failureOf = async (name, spec) => rests(await namespace.applyChart(name, { ...ONCE, ...spec }));
const exists = async (name) => !!(await namespace.kubectl('get', 'configmap', name, '--ignore-not-found'));

test.concurrent('a chart that fails for want of an API heals once that is there', async () => {
  const { crd, object } = await customKind(namespace, 'valve');
  const template = `{{ if not (.Capabilities.APIVersions.Has "${object.apiVersion}") }}{{ fail "no valves" }}{{ end }}`;
  const chart = await namespace.applyChart('heals', await inline({ 'templates/a.yaml': template }));
  const status = await chart.reaches('RenderFailed');
  expect([trueConditions(status), status.nextRetryAt]).toEqual([['Failed', 'Stalled'], expect.any(String)]);

  await namespace.apply(crd());
  await chart.ready();
});

test.concurrent('a slow retry adds no revision until the API server would take the change', async () => {
  const chart = await namespace.installChart('slow', { ...holding(claim('slow')), wait: false });
  const changed = { ...claim('slow'), spec: { ...claim('slow').spec, accessModes: ['ReadOnlyMany'] } };
  // With a hook that might clear the way, the upgrade is tried once.
  const hook = asHook('pre-upgrade', job('slow', ''));
  expect((await edit(chart, holding(changed, hook))).reason).toBe('ImmutableField');

  expect(condition(await chart.until('fail again', ({ failures }) => failures === 2), 'Ready').reason).toBe(
    'ImmutableField',
  );
  expect(await chart.revisions()).toEqual(['deployed', 'failed']);

  await namespace.kubectl('delete', 'pvc/slow');
  await chart.ready();
});

// Helm gives up on the first after two minutes.
test.concurrent.each([
  ['drips', (response) => response.write('a little')],
  ['is-cut', (response) => response.write('half', () => response.destroy())],
])('an archive that %s is the fault of the source', async (name, send) => {
  const directory = await packageEcho('1.0.0');
  const server = createServer((request, response) =>
    request.url.endsWith('.tgz')
      ? send(response.writeHead(200, { 'Content-Length': 1000 }))
      : sendFile(directory, request, response),
  );
  expect((await failureOf(name, { repo: `http://${await listen(server)}` })).reason).toBe('SourceUnavailable');
});

test.concurrent("so is a schema's remote reference that is down", async () => {
  const host = await listen(createServer((_, response) => response.writeHead(503).end()));
  const files = { 'values.schema.json': JSON.stringify({ $ref: `http://${host}/schema.json` }) };
  expect((await failureOf('schema', await inline(files))).reason).toBe('SourceUnavailable');
});

test.concurrent('a webhook with a bad certificate is named', async () => {
  const labels = { guarded: 'yes' };
  const guarded = configMap('', {}, { metadata: { name: 'guarded', labels } });
  const rule = { apiGroups: [''], operations: ['CREATE'], resources: ['configmaps'] };
  await addBrokenWebhook(namespace, {
    name: 'guard',
    rule,
    labels,
    hasBadCertificate: true,
    probe: () => namespace.tryToCreate(guarded),
  });

  expect(await failureOf('webhook', holding(guarded))).toMatchObject({
    reason: 'WebhookFailed',
    message: expect.stringMatching(/guard\.example\.test.*x509/s),
  });
});

test.concurrent('a Job that deletes itself does not fail the wait for a slow Deployment', async () => {
  const pod = { terminationGracePeriodSeconds: 0, containers: [{ name: 'main', image: IMAGES.pause }] };
  const { spec, ...head } = deployment('patient');
  const slow = {
    ...head,
    spec: {
      ...spec,
      replicas: 1,
      template: { ...spec.template, spec: { ...pod, readinessGates: [{ conditionType: 'example.test/open' }] } },
    },
  };
  const containers = [{ name: 'main', image: IMAGES.job, command: ['node', '--version'] }];
  const fleeting = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'fleeting' },
    spec: { ttlSecondsAfterFinished: 0, template: { spec: { restartPolicy: 'Never', containers } } },
  };
  const chart = await namespace.applyChart('ttl', { ...holding(slow, fleeting), backOffLimit: 0, timeout: 120 });

  await namespace.jobs.find(
    ({ metadata }) => metadata.name === 'fleeting',
    () => "the chart's Job",
  );
  await namespace.kubectl('wait', '--for=delete', 'job/fleeting', '--timeout=100s');
  const [{ metadata }] = await namespace.list('pods', '--selector=app=patient');
  const open = [{ op: 'add', path: '/status/conditions/-', value: { type: 'example.test/open', status: 'True' } }];
  await namespace.patch(`pod/${metadata.name}`, open, '--subresource=status');

  expect((await rests(chart)).reason).toBe('Deployed');
});

test.concurrent('a variable that is listed twice has a reason of its own, whose remedy works', async () => {
  const env = ['1', '2'].map((value) => ({ name: 'TWICE', value }));
  const chart = await namespace.applyChart('twice', {
    ...holding(deploymentWith('twice', { env })),
    ...CHECKED,
    driftPolicy: 'Detect',
  });
  expect(await rests(chart)).toMatchObject({
    reason: 'ServerSideApplyRefused',
    message: expect.stringContaining('serverSide: false'),
  });

  expect((await edit(chart, { serverSide: false })).reason).toBe('Deployed');
  expect(condition(await checkOnce(chart), 'Drifted').reason).toBe('NoDrift');
});

test.concurrent('so has the strategy Recreate, if a default is in its way', async () => {
  const object = deployment('recreate');
  const chart = await namespace.installChart('recreate', holding(object));
  const recreated = holding({ ...object, spec: { ...object.spec, strategy: { type: 'Recreate' } } });
  expect((await edit(chart, recreated)).reason).toBe('ServerSideApplyRefused');

  expect((await edit(chart, { serverSide: false })).reason).toBe('Deployed');
});

test.concurrent('a release that is too large stalls, with its size and the limit', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', `{{/* ${randomBytes(900_000).toString('base64')} */}}`);
  const status = await failureOf('large', { ...repository.range, backOffLimit: undefined });

  expect([status.reason, status.nextRetryAt]).toEqual(['ReleaseTooLarge', undefined]);
  expect(status.message).toMatch(/about 1\d{6} bytes when compressed, and the limit is 1048576/);
});

test.concurrent.each([
  ['interval', async () => ({ interval: '48h' }), 'spec.interval'],
  [
    'list',
    async () => ({
      valuesFrom: [{ kind: 'Secret', key: 'db', ...(await applySecret(namespace, 'list', { db: '- hunter2' })) }],
    }),
    'spec.valuesFrom[0] (Secret list, db): must be a map',
  ],
])('a bad %s is named before any Job', async (name, spec, text) => {
  const chart = await namespace.applyChart(name, await spec());
  const status = await chart.until('stall', (status) => trueConditions(status).includes('Stalled'));
  expect([condition(status, 'Ready').message, await chart.jobs()]).toEqual([expect.stringContaining(text), []]);
});

test.concurrent(
  'an uninstall takes along what a failed upgrade has dropped, and does not end while an object is held',
  async () => {
    const held = configMap('', {}, { metadata: { name: 'held', finalizers: ['example.test/hold'] } });
    const objects = holding(configMap('dropped'), configMap('saved'), claim('data'), held);
    const chart = await namespace.installChart('left', { ...objects, ...ONCE });
    await edit(chart, { ...holding(refused('left')), timeout: 3, wait: true });
    await namespace.kubectl('annotate', 'configmap/saved', 'helm.sh/resource-policy=keep');
    await namespace.apply(configMap('left-refused'));

    await startDeleting(chart);
    const status = await chart.until('fail twice', (each) => each.failures === 2 && !!attemptOf(each).outcome);
    expect(condition(status, 'Ready')).toMatchObject({
      reason: 'UninstallIncomplete',
      message: expect.stringContaining('ConfigMap held is held by example.test/hold'),
    });

    await namespace.patch('configmap/held', { metadata: { finalizers: null } });
    await gone(chart);
    expect(await revisionsOf(namespace, 'left')).toEqual([]);
    expect(await Promise.all(['dropped', 'saved', 'left-refused'].map(exists))).toEqual([false, true, true]);
    expect((await namespace.get('pvc', 'data')).metadata.deletionTimestamp).toBeUndefined();
  },
);

test.concurrent('a reinstall after a CRD has gone leaves the new manifest in the record', async () => {
  const { name, crd, object } = await customKind(namespace, 'spring');
  await namespace.apply(crd());
  const chart = await namespace.installChart('again', {
    ...holding(object, deployment('again')),
    failurePolicy: 'reinstall',
  });
  await namespace.kubectl('delete', 'crd', name);

  expect((await edit(chart, holding(deployment('again', { app: 'other' })))).reason).toBe('Deployed');
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(await namespace.helm('get', 'manifest', 'again')).not.toContain('Spring');
});
