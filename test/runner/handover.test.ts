/** The steps of docs/migration.md and docs/gitops.md, on what Flux and Argo CD leave behind. Neither is run. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { deployed } from '../support/access.js';
import { kubectl, run } from '../support/command.js';
import { FIXTURE_REPO, inCheckout } from '../support/environment.js';
import { installAsFlux, installFluxCrds } from '../support/flux.js';
import { helmChart } from '../support/helm-chart.js';
import type { Namespace } from '../support/namespace.js';
import { approve, planOf } from '../support/plans.js';
import { usePlugin } from '../support/plugin.js';
import { helmByHand, revisionsOf } from '../support/releases.js';
import { scratchDirectory } from '../support/scratch.js';
import { valuesConfigMap } from '../support/values-objects.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { useNamespace, useRunner } from './support/harness.js';

const { namespace } = useRunner('handover');
const target = useNamespace('handover-target');
const { plugin } = usePlugin(namespace);

beforeAll(async () => {
  await installFluxCrds();
  const own = [`--namespace=${namespace.name}`, '--export'];
  await namespace.apply(await run('flux', ['create', 'source', 'helm', 'fixtures', `--url=${FIXTURE_REPO}`, ...own]));
  await namespace.apply(valuesConfigMap('shared', 'message: from below\nreplicas: 1'));
});

/** As Flux's own command writes one, and with the defaults that its CRD fills in. */
async function importedFromFlux(name: string, ...flags: string[]) {
  const values = join(scratchDirectory(), 'values.yaml');
  await writeFile(values, 'message: inline');
  const chart = [
    '--source=HelmRepository/fixtures',
    '--chart=hello',
    `--values=${values}`,
    '--values-from=ConfigMap/shared',
  ];
  await namespace.apply(
    await run('flux', ['create', 'helmrelease', name, ...chart, ...flags, `--namespace=${namespace.name}`, '--export']),
  );
  const { code, stdout, stderr } = await plugin('import', '--from', 'flux', '-o', 'json');
  expect([code, stderr]).toEqual([0, expect.stringContaining('Imported')]);
  return { spec: JSON.parse(stdout).items.find(({ metadata }) => metadata.name === name).spec, stderr };
}

const podsOf = async (where: Namespace, app: string) =>
  (await where.list('pods', `--selector=app=${app}`)).map(({ metadata, status }) => [
    metadata.uid,
    metadata.deletionTimestamp,
    status.containerStatuses[0].restartCount,
  ]);

test.concurrent.each([
  ['server-side', 'new', 'helm'],
  ['with Helm 3', 'old', 'helm3'],
])("a release that Flux has applied %s loses Flux's labels, and nothing else", async (_, name, helm) => {
  await installAsFlux(namespace, name, name, { message: 'inline', replicas: 1 }, helm);
  const [before, pods] = [await namespace.get('deployment', name), await podsOf(namespace, name)];
  const { spec } = await importedFromFlux(name);

  const chart = await namespace.applyChart(name, { ...spec, approval: 'Manual' });
  const plan = await planOf(chart);
  expect(plan).toMatchObject({ add: 0, change: 1, remove: 0 });
  expect(plan.log.match(/^[-+](?![-+]{2}).*/gm).map((line) => line.replace(/ +/, ' '))).toEqual([
    '- labels:',
    `- helm.toolkit.fluxcd.io/name: ${name}`,
    `- helm.toolkit.fluxcd.io/namespace: ${namespace.name}`,
  ]);
  await approve(chart, plan);

  const after = await namespace.get('deployment', name);
  expect([after.metadata.labels, after.spec]).toEqual([{ 'app.kubernetes.io/managed-by': 'Helm' }, before.spec]);
  expect(await podsOf(namespace, name)).toEqual(pods);
  expect(await revisionsOf(namespace, name)).toEqual(['superseded', 'deployed']);
});

test.concurrent('the command in the warning moves a record that Flux keeps in another namespace', async () => {
  const release = `${target.name}-moved`;
  await installAsFlux(target, 'moved', release, { message: 'inline', replicas: 1 }, 'helm');
  const { metadata, ...record } = await target.get('secret', `sh.helm.release.v1.${release}.v1`);
  await namespace.apply({ ...record, metadata: { name: metadata.name, labels: metadata.labels } });
  await target.kubectl('delete', 'secret', metadata.name);
  const pods = await podsOf(target, release);

  const { spec, stderr } = await importedFromFlux(
    'moved',
    `--target-namespace=${target.name}`,
    `--storage-namespace=${namespace.name}`,
  );
  await run('sh', ['-c', /^kubectl get secrets .*/m.exec(stderr)[0]]);
  const chart = await namespace.applyChart('moved', spec);

  expect(await deployed(chart)).toMatchObject({ name: release, namespace: target.name, revision: 2 });
  expect(await podsOf(target, release)).toEqual(pods);
});

test.concurrent('the objects of an Argo CD application become a release, and no pod restarts', async () => {
  const rendered = parse(
    await run('helm', ['template', 'argo', inCheckout('test/fixtures/charts/hello'), '--set=replicas=1']),
  );
  const annotations = { 'argocd.argoproj.io/tracking-id': 'argo:apps/Deployment:argo' };
  const input = JSON.stringify({ ...rendered, metadata: { ...rendered.metadata, annotations } });
  await kubectl(['apply', `--namespace=${namespace.name}`, '--field-manager=argocd-controller', '--filename=-'], {
    input,
  });
  await namespace.kubectl('rollout', 'status', 'deployment/argo', KUBECTL_TIMEOUT);
  const pods = await podsOf(namespace, 'argo');
  const file = join(scratchDirectory(), 'application.json');
  const source = {
    repoURL: FIXTURE_REPO,
    chart: 'hello',
    targetRevision: '0.1.0',
    helm: { parameters: [{ name: 'replicas', value: '1' }] },
  };
  const spec = {
    source,
    destination: { name: 'in-cluster', namespace: namespace.name },
    syncPolicy: { automated: { prune: true } },
  };
  await writeFile(
    file,
    JSON.stringify({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'argo' }, spec }),
  );

  const { code, stdout } = await plugin('import', '-f', file);
  expect(code).toBe(0);
  await deployed(await namespace.applyChart('argo', parse(stdout).spec));

  expect(await podsOf(namespace, 'argo')).toEqual(pods);
  expect(Object.keys((await namespace.get('deployment', 'argo')).metadata.annotations).join()).not.toContain('argocd');
});

test.concurrent("the manual's health check tells Argo CD where a HelmChart stands", async () => {
  const [, yaml] = /```yaml\n(data:.*?)```/s.exec(await readFile(inCheckout('docs/gitops.md'), 'utf8'));
  const inLua = (value) =>
    typeof value === 'object'
      ? `{${Object.entries(value).map(([key, inner]) => `[${Array.isArray(value) ? Number(key) + 1 : inLua(key)}]=${inLua(inner)}`)}}`
      : JSON.stringify(value);
  const healthOf = async (where: Namespace) => {
    const { metadata, status } = await where.get('helmchart', 'health');
    const object = inLua({ metadata: { generation: metadata.generation }, status });
    return (
      await run('lua', ['-'], {
        input: `obj=${object} print((function() ${Object.values(parse(yaml).data)[0]} end)().status)`,
      })
    ).trim();
  };

  await target.apply(helmChart('health', { chart: 'echo' }));
  const seen = [await healthOf(target)];
  const chart = await namespace.applyChart('health', { approval: 'Manual' });
  const plan = await planOf(chart);
  seen.push(await healthOf(namespace));
  await approve(chart, plan);
  seen.push(await healthOf(namespace));
  await chart.apply({ repo: 'none' });
  await chart.reaches('InvalidSpec');

  expect([...seen, await healthOf(namespace)]).toEqual(['Progressing', 'Suspended', 'Healthy', 'Degraded']);
});

test.concurrent('the import of a plain release renders its whole numbers as they were', async () => {
  await helmByHand(namespace, 'numbers', { values: 'float: 3000000' });
  const numbers = '--set=whole=2000000,huge=9007199254740993,list[0]=4000000';
  await namespace.helm('upgrade', 'numbers', inCheckout('test/fixtures/charts/echo'), '--reuse-values', numbers);
  const printed = async () => ({ ...(await namespace.get('configmap', 'numbers')).data, values: undefined });
  const before = await printed();
  expect(before).toMatchObject({ 'printed.whole': '2000000', 'printed.huge': '9007199254740993' });

  const { stdout } = await plugin('import', 'numbers', '--repo', FIXTURE_REPO);
  await deployed(await namespace.applyChart('numbers', parse(stdout).spec));

  expect(await printed()).toEqual(before);
});
