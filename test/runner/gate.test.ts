/** What the gate does when things go wrong around it. */
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { edit, rollBack } from '../support/attempts.js';
import { selfSignedCertificate } from '../support/certificate.js';
import { having, ownedBy, recordVersions } from '../support/data.js';
import { startGate } from '../support/gate.js';
import { BOTH_HELMS } from '../support/helms.js';
import { customKind, inline } from '../support/own-chart.js';
import { revisionsOf } from '../support/releases.js';
import { listen } from '../support/server.js';
import { remember } from '../support/survival.js';
import { claim, configMap, gatedHook, holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { addBrokenWebhook } from '../support/webhook.js';
import { defineWidgets } from '../support/widgets.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('gate');

const labelled = (name: string, data = {}) => ({
  ...configMap(name, data),
  metadata: { name, labels: { fault: name } },
});
const CONFIG_MAPS = { apiGroups: [''], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] };

async function storedManifest(release: string, revision: number) {
  const { data } = await namespace.get('secret', `sh.helm.release.v1.${release}.v${revision}`);
  return JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString()).manifest;
}

/** Has the API server answer as it does when two writes use a quota at once. */
async function addBusyQuota(name: string) {
  const certificate = await selfSignedCertificate();
  const message = 'Operation cannot be fulfilled on resourcequotas "any": the object has been modified';
  const server = createServer(certificate, async (request, response) => {
    const review = await json(request);
    const answer = { uid: review.request.uid, allowed: false, status: { code: 409, message } };
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ ...review, response: answer }));
  });
  const webhook = {
    name: `${name}.example.test`,
    clientConfig: { url: `https://${await listen(server)}`, caBundle: btoa(certificate.cert) },
    objectSelector: { matchLabels: { fault: name } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace.name } },
    rules: [{ apiVersions: ['v1'], ...CONFIG_MAPS }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const kind = 'ValidatingWebhookConfiguration';
  const metadata = { name: `${namespace.name}-${name}` };
  await namespace.applyOwned({ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata, webhooks: [webhook] });
  await eventually(() => expect(namespace.tryToCreate(labelled(name))).rejects.toThrow('resourcequotas'));
  return { repair: () => namespace.kubectl('delete', kind, metadata.name) };
}

const breakWebhook = (name: string) =>
  addBrokenWebhook(namespace, {
    name,
    rule: CONFIG_MAPS,
    labels: { fault: name },
    probe: () => namespace.tryToCreate(labelled(name)),
  });

test.concurrent.each([
  ['reinstall', 'WebhookFailed', breakWebhook],
  ['rollback', 'WebhookFailed', breakWebhook],
  ['abort', 'WebhookFailed', breakWebhook],
  ['reinstall', 'APIUnavailable', addBusyQuota],
])('failurePolicy: %s does not act on %s, and the upgrade is tried again', async (failurePolicy, reason, disturb) => {
  const name = `${failurePolicy}-${reason.toLowerCase()}`;
  const chart = await namespace.installChart(name, { ...holding(configMap(`${name}-old`)), failurePolicy });
  const old = await remember(namespace, `configmap/${name}-old`);
  const outage = await disturb(name);

  await chart.apply(holding(configMap(`${name}-old`), labelled(name)));
  await chart.reaches(reason);
  await outage.repair();
  await chart.ready();

  await old.expectKept();
  const revisions = await chart.revisions();
  expect(revisions).toEqual(['superseded', ...revisions.slice(1, -1).map(() => 'failed'), 'deployed']);
});

test.concurrent(
  "Helm's record is unchanged while a CRD is spared, so a killed Job and a rollback lose nothing",
  async () => {
    const [kind, gate] = [await customKind(namespace, 'moved'), await startGate()];
    const chart = await namespace.installChart('killed', {
      ...(await inline({ 'templates/crd.yaml': kind.crd() })),
      wait: false,
    });
    const [crd, manifest] = [await remember(namespace, `crd/${kind.name}`), await storedManifest('killed', 1)];
    const hook = gatedHook('killed', 'post-upgrade', gate);

    await chart.apply(await inline({ 'crds/crd.yaml': kind.crd(), 'templates/hook.yaml': hook }));
    await gate.reached();
    expect(await storedManifest('killed', 1)).toBe(manifest);
    await namespace.abortJob((await chart.reaches('JobRunning')).jobName);
    gate.open();
    await chart.ready();

    expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
    await crd.expectKept();
    expect(await storedManifest('killed', 1)).toBe(manifest);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a manifest with a removed API is amended only as Helm reads it',
  async (v, jobImage) => {
    const name = `amended-${v}`;
    const { serve, widget } = await defineWidgets(namespace, name);
    const chart = await namespace.installChart(name, { ...having(widget('v1beta1')), jobImage });
    const manifest = await storedManifest(name, 1);
    await serve('v1');

    expect((await edit(chart, having(widget('v1')))).reason).toBe('Deployed');

    expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
    expect(await storedManifest(name, 1)).toBe(manifest);
  },
);

test.concurrent('data that appears after the review, while a hook runs, is judged when Helm deletes it', async () => {
  const gate = await startGate();
  const chart = await namespace.installChart('late', holding(configMap('late')));
  await chart.apply(holding(gatedHook('late', 'pre-upgrade', gate)));
  await gate.reached();
  await namespace.apply(ownedBy(await namespace.get('configmap', 'late'), claim('late')));
  const data = await remember(namespace, 'configmap/late', 'pvc/late');

  gate.open();
  await chart.ready();

  await data.expectKept();
  expect((await chart.event('ObjectKept')).message).toContain('ConfigMap late is left in place, since it holds data');
});

test.concurrent('a record that cannot be read stops the Job with nothing written', async () => {
  const chart = await namespace.installChart('garbled', {
    ...holding(configMap('garbled', { step: 'first' })),
    backOffLimit: 0,
  });
  await namespace.patch('secret/sh.helm.release.v1.garbled.v1', { stringData: { release: 'not a record' } });
  const records = await recordVersions(namespace, 'garbled');

  const status = await edit(chart, holding(configMap('garbled', { step: 'second' })));

  expect(status.message).toContain("Helm's record sh.helm.release.v1.garbled.v1 cannot be read");
  expect(await recordVersions(namespace, 'garbled')).toEqual(records);
  expect((await namespace.get('configmap', 'garbled')).data).toEqual({ step: 'first' });
});

test.concurrent(
  'Helm has no way to the API server but the gate, which answers nobody who lacks its secret',
  async () => {
    const gate = await startGate();
    const hook = gatedHook('only-way', 'pre-install', gate);
    const env = [{ name: 'HELM_KUBEAPISERVER', value: 'https://127.0.0.1:1' }];
    const chart = await namespace.applyChart('only-way', { ...holding(hook), job: { env } });
    await gate.reached();

    const { clusters, users } = JSON.parse(readFileSync(variablesOfHelm('only-way').KUBECONFIG, 'utf8'));
    const { origin, href } = new URL(clusters[0].cluster.server);
    expect(users).toBeUndefined();
    expect([(await fetch(`${origin}/version`)).status, (await fetch(`${href}/version`)).status]).toEqual([404, 200]);

    gate.open();
    await chart.ready();
    expect(await revisionsOf(namespace, 'only-way')).toEqual(['deployed']);
    await expect(fetch(`${href}/version`)).rejects.toThrow('fetch failed');
  },
);

test.concurrent('a request that the gate cannot judge stops the Job, and nothing more is written', async () => {
  const gate = await startGate();
  await namespace.apply(labelled('bystander'));
  const bystander = await remember(namespace, 'configmap/bystander');
  const objects = holding(gatedHook('stopped', 'pre-install', gate), configMap('stopped'));
  const chart = await namespace.applyChart('stopped', objects);
  await gate.reached();
  const { server } = JSON.parse(readFileSync(variablesOfHelm('stopped').KUBECONFIG, 'utf8')).clusters[0].cluster;

  const collection = `/api/v1/namespaces/${namespace.name}/configmaps`;
  const response = await fetch(`${server}${collection}?labelSelector=fault%3Dbystander`, { method: 'DELETE' });
  gate.open();

  expect(response.status).toBe(403);
  expect((await chart.reaches('Unsupported')).message).toContain(`cannot judge: DELETE ${collection}`);
  await bystander.expectKept();
  await expect(namespace.get('configmap', 'stopped')).rejects.toThrow('NotFound');
});

/** The environment of the Helm that this process has started for the release. */
function variablesOfHelm(release: string) {
  const read = (pid: string, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const isHelm = (pid: string) => {
    try {
      return read(pid, 'status').includes(`PPid:\t${process.pid}\n`) && read(pid, 'cmdline').includes(`\0${release}\0`);
    } catch {
      // It is no process, or one that has just ended.
      return false;
    }
  };
  const variables = read(readdirSync('/proc').find(isHelm), 'environ').split('\0');
  return Object.fromEntries(variables.map((each) => each.split(/=(.*)/s, 2)));
}
