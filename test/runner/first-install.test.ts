import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { asHook } from '../support/annotated.js';
import { edit, rests, warning } from '../support/attempts.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { ownRepository } from '../support/own-repository.js';
import { revisionsOf } from '../support/releases.js';
import { breakRevisionUpdates } from '../support/webhook.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding, refused } from '../support/verbatim.js';
import { valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('first');

/** Hooks that leave a ConfigMap behind when they run. */
const traces = (name) =>
  ['post-install', 'post-upgrade'].map((event) =>
    asHook(event, { ...configMap(''), metadata: { name: `${name}-${event}`, labels: { trace: name } } }),
  );

async function hooksThatRan(name) {
  const found = await namespace.list('configmaps', `--selector=trace=${name}`);
  return found.map(({ metadata }) => metadata.name.slice(name.length + 1));
}

test.concurrent('an install that timed out runs its install hooks once its workload is ready', async () => {
  const unbound = claim('slow');
  unbound.spec.storageClassName = namespace.name;
  const chart = await namespace.applyChart('slow', { ...holding(unbound, ...traces('slow')), timeout: 3 });
  await chart.reaches('WorkloadNotReady');
  const data = await remember(namespace, 'pvc/slow');

  // Helm waits for the claim to be bound, and this binds it.
  await namespace.applyOwned({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: namespace.name },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Mi' },
      storageClassName: namespace.name,
      claimRef: { namespace: namespace.name, name: 'slow', uid: (await namespace.get('pvc', 'slow')).metadata.uid },
      csi: { driver: 'example.test', volumeHandle: 'none' },
    },
  });
  await chart.ready();

  await data.expectKept();
  expect(await hooksThatRan('slow')).toEqual(['post-install']);
});

/** Fails to install these objects because of one more. `fix` removes that one. */
async function failedInstall(name, objects, spec = {}) {
  const failing = { ...holding(...objects, refused(name)), wait: false, backOffLimit: 0 };
  const chart = await namespace.applyChart(name, { ...failing, ...spec });
  expect((await rests(chart)).reason).toBe('HelmFailed');
  return { chart, fix: async () => expect((await edit(chart, holding(...objects))).reason).toBe('Deployed') };
}

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a failed install that an edit fixes runs the install hooks, and deletes nothing',
  async (v, jobImage) => {
    const name = `fixed-${v}`;
    const objects = [valuesSecret(name, 'kept'), ...traces(name)];
    const { chart, fix } = await failedInstall(name, objects, { jobImage });
    const data = await remember(namespace, `secret/${name}`);

    await fix();

    await data.expectKept();
    expect(await hooksThatRan(name)).toEqual(['post-install']);
    expect((await chart.revisions()).at(-1)).toBe('deployed');
  },
);

test.concurrent.each([
  [
    'a Secret is upgraded, with a warning',
    valuesSecret('secret', 'generated once'),
    'post-upgrade',
    'InstallHooksSkipped',
  ],
  ['a claim is installed again, and leaves that', claim('pvc'), 'post-install', 'ObjectKept'],
])('a failed install whose hook would replace %s', async (_, object, hookThatRuns, reason) => {
  const { name } = object.metadata;
  const { chart, fix } = await failedInstall(name, [asHook('pre-install', object), ...traces(name)]);
  const data = await remember(namespace, `${object.kind}/${name}`);

  await fix();

  await data.expectKept();
  expect(await hooksThatRan(name)).toEqual([hookThatRuns]);
  await warning(chart, reason);
});

test.concurrent('an install that Helm could not record fails although Helm exits 0, and is retried', async () => {
  const webhook = await breakRevisionUpdates(namespace, 'unrecorded');
  const chart = await namespace.applyChart('unrecorded');

  const status = await chart.until('end its first Job', ({ history }) => !!history);

  expect(await revisionsOf(namespace, 'unrecorded')).toEqual(['pending-install']);
  expect(condition(status, 'Ready')).toMatchObject({ status: 'False', reason: 'ReleaseNotRecorded' });

  await webhook.repair();
  await chart.ready();
  expect((await chart.revisions()).at(-1)).toBe('deployed');
});

test.concurrent('an archive that holds another version than the index says is not installed', async () => {
  const repository = await ownRepository();
  await repository.publish('1.1.0');
  const index = join(repository.directory, 'index.yaml');
  await writeFile(index, (await readFile(index, 'utf8')).replace('version: 1.1.0', 'version: 1.0.0'));

  const status = await rests(await namespace.applyChart('mislabelled', { ...repository.range, version: '1.0.0' }));

  expect(await revisionsOf(namespace, 'mislabelled')).toEqual([]);
  await expect(namespace.get('configmap', 'mislabelled')).rejects.toThrow('NotFound');
  expect(status).toMatchObject({ reason: 'VersionMismatch', message: expect.stringContaining('1.1.0') });
  expect(trueConditions(status)).toContain('Stalled');
});
