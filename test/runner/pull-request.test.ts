/** What `diff -f` tells a reviewer, and the approval that goes with the manifest. */
import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { edit, rollBack } from '../support/attempts.js';
import { claimsOf, expectGone, having, secret, statefulSet } from '../support/data.js';
import { helmChart } from '../support/helm-chart.js';
import { fileOf } from '../support/manifest-files.js';
import { publishChart } from '../support/own-chart.js';
import { ownRepository } from '../support/own-repository.js';
import { expectHeldFor } from '../support/plans.js';
import { usePlugin } from '../support/plugin.js';
import { claim, configMap, deploymentWith } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('pull-request');
const { plugin } = usePlugin(namespace);

const APPROVE_RISKS = 'helm.kubedex.com/approve-risks';
const keyOf = (name: string) => `${namespace.name}/${name}`;
const annotated = (manifest, value: string) => ({
  ...manifest,
  metadata: { ...manifest.metadata, annotations: { [APPROVE_RISKS]: value } },
});
const diff = async (...args: string[]) => JSON.parse((await plugin('diff', '-o', 'json', ...args)).stdout);

async function approvalFor(manifest) {
  const { stdout } = await plugin('diff', '-f', fileOf(manifest));
  return new RegExp(`annotate it with ${APPROVE_RISKS}: (\\S+)`).exec(stdout)[1];
}

test.concurrent('a change that deletes a claim goes from diff -f to deployed, with only kubectl apply', async () => {
  const [before, after] = [having(claim('reviewed'), configMap('reviewed')), having(configMap('reviewed'))];
  const chart = await namespace.installChart('reviewed', before);
  const change = helmChart('reviewed', { ...chart.spec, ...after });
  const file = fileOf(annotated(change, `risks-of-another-cluster, ${await approvalFor(change)}`));
  expect((await plugin('diff', '-f', file)).stdout).toContain('Its annotation approves it.');

  await namespace.kubectl('apply', '--server-side', '--force-conflicts', '--filename', file);
  await chart.until('delete the claim', ({ status, release }) => status === 'Succeeded' && release.revision === 2);
  await expectGone(namespace, 'pvc', 'reviewed');

  // The annotation is still there, and the very same change comes again.
  await rollBack(chart, 1);
  await chart.annotate('helm.kubedex.com/run', 'again');
  const status = await chart.reaches('AwaitingApproval');
  expectHeldFor(status, 'PersistentVolumeClaim reviewed');
  expect(status.message).toContain(`${APPROVE_RISKS} is for another change`);
});

test.concurrent('an approval in the manifest covers no further risk, and no other chart version', async () => {
  const repository = await ownRepository();
  const kept = '{{ range .Values.claims }}\n---\n' + JSON.stringify(claim('{{ . }}')) + '\n{{ end }}';
  for (const version of ['1.0.0', '1.1.0']) await repository.publish(version, kept);
  const claims = (...names: string[]) => ({ values: { claims: names } });
  const chart = await namespace.installChart('bounded', { ...repository.range, version: '1.0.0', ...claims('a', 'b') });
  await chart.annotate(APPROVE_RISKS, await approvalFor(helmChart('bounded', { ...chart.spec, ...claims('a') })));

  expectHeldFor(await edit(chart, claims()), 'PersistentVolumeClaim a', 'PersistentVolumeClaim b');
  expectHeldFor(await edit(chart, { ...claims('a'), version: '1.1.0' }), 'PersistentVolumeClaim b');

  await chart.apply({ version: '1.0.0', set: { colour: 'red' } });
  expect((await chart.ready()).release.revision).toBe(2);
  await expectGone(namespace, 'pvc', 'b');
});

test.concurrent('under Manual, an approval in the manifest covers only the spec that was reviewed', async () => {
  const chart = await namespace.installChart('manual', having(configMap('manual')));
  const reviewed = { ...having(configMap('manual', { a: 'reviewed' })), approval: 'Manual' };
  await chart.annotate(APPROVE_RISKS, await approvalFor(helmChart('manual', { ...chart.spec, ...reviewed })));

  expect((await edit(chart, { ...reviewed, ...having(configMap('manual', { a: 'other' })) })).reason).toBe(
    'AwaitingApproval',
  );
  await chart.apply(reviewed);
  await chart.ready();
  expect((await namespace.get('configmap', 'manual')).data).toEqual({ a: 'reviewed' });
});

test.concurrent.each([
  ['Uninstall', [], ['PersistentVolumeClaim', 'PersistentVolumeClaim', 'Secret']],
  ['Purge', ['PersistentVolumeClaim', 'PersistentVolumeClaim'], []],
])(
  'with deletionPolicy %s, --base says what the uninstall then deletes and leaves',
  async (deletionPolicy, lost, left) => {
    const name = deletionPolicy.toLowerCase();
    const objects = [claim(name), secret(name), configMap(name), statefulSet(name, 1)];
    const chart = await namespace.installChart(name, { ...having(...objects), deletionPolicy });
    await claimsOf(namespace, name, 0);

    const args = ['-f', fileOf(), '--base', fileOf(helmChart(name, chart.spec))];
    const [{ removal }] = (await diff(...args)).items;
    const kinds = (texts: string[]) => texts.map((text) => text.split(' ')[0]).sort();
    expect([kinds(removal.data), kinds(removal.kept)]).toEqual([lost, left]);
    expect(await plugin('diff', '-o', 'markdown', ...args)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`1 of 1 would change, 1 removed, ${lost.length > 0 ? 1 : 'none'} with a risk`),
    });

    const existing = async () =>
      (await namespace.list('pvc,secrets,configmaps,statefulsets'))
        .filter(({ metadata }) => [name, `data-${name}-0`].includes(metadata.name) && !metadata.deletionTimestamp)
        .map(({ kind }) => kind)
        .sort();
    expect(await existing()).toEqual(kinds([...removal.deleted, ...removal.kept]));
    await chart.delete();
    expect(await existing()).toEqual(kinds(removal.kept));
  },
);

test.concurrent('--base tells a rename from a removal, and shows what would stop or spare one', async () => {
  const specs = { old: {}, orphaned: { deletionPolicy: 'Orphan' }, guarded: { deletionProtection: true } };
  const charts = await Promise.all(
    Object.entries(specs).map(([name, more]) => namespace.installChart(name, { ...having(configMap(name)), ...more })),
  );
  const base = fileOf(
    ...charts.map(({ name, spec }) => helmChart(name, spec)),
    helmChart('never-applied', charts[0].spec),
  );
  const renamed = helmChart('new', { ...charts[0].spec, releaseName: 'old', dependsOn: [{ name: 'orphaned' }] });

  const { items } = await diff('-f', fileOf(renamed), '--base', base);
  expect(Object.fromEntries(items.map((each) => [each.name.split('/')[1], each]))).toEqual({
    old: expect.objectContaining({ removal: expect.objectContaining({ renamedTo: keyOf('new'), deleted: [] }) }),
    new: { name: keyOf('new'), warnings: [], plan: expect.objectContaining({ add: 0, change: 0, remove: 0 }) },
    orphaned: expect.objectContaining({
      removal: expect.objectContaining({ fate: expect.stringContaining('Orphan'), deleted: [] }),
      warnings: [`HelmChart ${keyOf('new')} still depends on it.`],
    }),
    guarded: expect.objectContaining({ error: expect.stringContaining('deletionProtection') }),
  });
  const broken = fileOf();
  writeFileSync(broken, 'kind: [HelmChart');
  expect((await diff('-f', broken, '--base', base)).items).toMatchObject([{ error: expect.stringContaining('YAML') }]);
  await charts[2].apply({ deletionProtection: false });
});

test.concurrent(
  '--base sees a values object that is removed, and without it other charts are not checked',
  async () => {
    const values = configMap('shared-values', { 'values.yaml': 'colour: red' });
    await namespace.apply(values);
    const user = await namespace.installChart('user', {
      valuesFrom: [{ kind: 'ConfigMap', name: 'shared-values', optional: true }],
    });
    const other = await namespace.installChart('other');
    const input = fileOf(helmChart('other', other.spec));

    const alone = await diff('-f', input);
    expect([alone.items.map(({ name }) => name), alone.unchecked]).toEqual([
      [keyOf('other')],
      expect.arrayContaining([keyOf(user.name)]),
    ]);
    expect((await plugin('diff', '-f', input)).stdout).toMatch(
      /0 of 1 would change, and \d+ more .* not checked.\n.*--base/,
    );

    const { items } = await diff('-f', input, '--base', input, '--base', fileOf(values));
    expect(items.find(({ name }) => name === keyOf('user')).plan.diff).toMatch(/^-.*red/m);
  },
);

test.concurrent('the summary names the app version and the images that change', async () => {
  const { directory, range } = await ownRepository();
  for (const [version, appVersion] of [
    ['1.0.0', '7.0'],
    ['1.1.0', '7.10'],
  ]) {
    const workload = deploymentWith('images', { image: `example.test/app:${appVersion}` });
    const metadata = { apiVersion: 'v2', name: 'own', version, appVersion };
    await publishChart({ 'Chart.yaml': metadata, 'templates/a.yaml': workload }, version, directory);
  }
  const chart = await namespace.installChart('images', { ...range, version: '1.0.0' });

  const { stdout } = await plugin('diff', '-f', fileOf(helmChart('images', { ...chart.spec, version: '1.1.0' })));
  expect(stdout).toContain('  App version: 7.0 → 7.10\n  Image example.test/app: 7.0 → 7.10\n');
});
