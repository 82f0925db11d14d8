import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { parseAllDocuments, stringify } from 'yaml';
import { applySecret } from '../support/access.js';
import { edit } from '../support/attempts.js';
import { basic, packageEcho, serveCharts } from '../support/chart-server.js';
import { FIXTURE_REPO, IMAGES, inCheckout } from '../support/environment.js';
import { helmChart } from '../support/helm-chart.js';
import { fileOf } from '../support/manifest-files.js';
import { customKind, inline } from '../support/own-chart.js';
import { planOf } from '../support/plans.js';
import { usePlugin } from '../support/plugin.js';
import { scratchDirectory } from '../support/scratch.js';
import { claim, configMap, deployment, holding } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('preview');
const { plugin } = usePlugin(namespace);

const PASSWORD = 'correct-horse-battery';
const objectsIn = (text: string) =>
  parseAllDocuments(text)
    .map((each) => each.toJS())
    .filter(Boolean);
const inOrder = (objects) =>
  objects.toSorted((a, b) => `${a.kind} ${a.metadata.name}`.localeCompare(`${b.kind} ${b.metadata.name}`));
const fixture = (chart: string, more: object = {}) => ({ chart, repo: FIXTURE_REPO, ...more });
const secret = (name: string, values: object) => ({
  ...configMap(name),
  kind: 'Secret',
  data: undefined,
  stringData: { 'values.yaml': stringify(values) },
});

/** The recipes name charts on the internet, and a tenant's HelmChart needs its namespace. */
const examples = readdirSync(inCheckout('examples'))
  .filter((name) => name.endsWith('.yaml'))
  .flatMap((name) => objectsIn(readFileSync(inCheckout(`examples/${name}`), 'utf8')));
const REQUIRED = { image: IMAGES.job, 'gate.image': IMAGES.job, 'gate.url': FIXTURE_REPO };
const fixtures = readdirSync(inCheckout('test/fixtures/charts')).map((name) =>
  helmChart(`fixture-${name}`, fixture(name, { set: REQUIRED })),
);
const patched = helmChart('patched', {
  ...fixture('verbatim'),
  ...holding(configMap('patched'), deployment('patched')),
  commonMetadata: { labels: { team: 'web' } },
  set: { unused: '/config/values.yaml $(HOME)' },
});

test.concurrent('for every example and fixture, template gives what is stored, and diff -f the plan', async () => {
  // Nothing that a chart starts has to run, and no chart waits for another.
  const charts = [...examples, ...fixtures, patched]
    .filter(({ kind }) => kind === 'HelmChart')
    .map(({ metadata, spec }) =>
      helmChart(metadata.name, {
        ...spec,
        dependsOn: undefined,
        test: false,
        wait: false,
        disableHooks: true,
        approval: 'Manual',
      }),
    );
  const file = fileOf(...charts);
  const [rendered, previewed] = [
    await plugin('template', '-f', file, '--show-secrets'),
    await plugin('diff', '-f', file, '-o', 'json'),
  ];
  expect([rendered.code, rendered.stderr.replace(/^\[.*\n|.*: warning: .*\n/gm, ''), previewed.code]).toEqual([
    0,
    '',
    1,
  ]);
  expect(await namespace.list('secrets', '--selector=owner=helm,name=patched')).toEqual([]);

  const compared = charts.map(async ({ metadata: { name }, spec }) => {
    const chart = await namespace.applyChart(name, spec);
    const { id, jobName, message, log, ...plan } = await planOf(chart);
    const { diff, ...preview } = JSON.parse(previewed.stdout).items.find((each) => each.name.endsWith(`/${name}`)).plan;
    expect([jobName, message]).not.toContain(undefined);
    expect(preview).toEqual({ risks: [], restarts: [], images: [], ...plan, needsApproval: true });
    expect(log.split('\n')).toEqual(expect.arrayContaining(diff.split('\n')));

    await chart.annotate('helm.kubedex.com/approve', id);
    await chart.ready();
    const own = rendered.stdout.split(/^# HelmChart: /m).find((part) => part.startsWith(`${namespace.name}/${name}\n`));
    const stored = objectsIn(await namespace.helm('get', 'manifest', name));
    expect(inOrder(objectsIn(own.replace(/.*/, '')).filter(({ kind }) => kind !== 'CustomResourceDefinition'))).toEqual(
      inOrder(stored),
    );
  });
  await Promise.all(compared);
  expect(await plugin('diff', '-f', file)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`0 of ${charts.length}`),
  });
});

test.concurrent('diff -f gives the risks that the controller finds, and changes nothing', async () => {
  const chart = await namespace.installChart('risky', { ...holding(claim('risky'), deployment('risky')), wait: false });
  const spec = {
    ...chart.spec,
    ...holding(deployment('risky', { app: 'other' }), configMap('risky', { a: '```\n</details>' })),
    approval: 'Risky',
  };
  const file = fileOf(helmChart('risky', spec));
  const versions = async () =>
    (await namespace.list('deployments,persistentvolumeclaims', '--field-selector=metadata.name=risky')).map(
      ({ metadata }) => [metadata.generation, metadata.deletionTimestamp],
    );
  const before = await versions();

  const [json, comment] = [
    await plugin('diff', '-f', file, '-o', 'json'),
    await plugin('diff', '-f', file, '-o', 'markdown'),
  ];
  expect(comment).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/needed[^]*### Risks[^]*is deleted, with its data[^]*<details>[^]*````diff/),
  });
  expect(await versions()).toEqual(before);
  const renamed = helmChart('renamed', { ...chart.spec, releaseName: 'risky' });
  expect(await plugin('diff', '-f', fileOf(renamed))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('belongs to HelmChart'),
  });
  const { risks, changes } = (await edit(chart, spec)).plan;
  expect(JSON.parse(json.stdout).items[0].plan).toMatchObject({ risks, changes, needsApproval: true });
});

test.concurrent(
  'a Secret in the input reaches the live HelmChart that refers to it, and is never printed',
  async () => {
    const own = await inline({
      'values.yaml': { password: '', replicaCount: 1 },
      'templates/a.yaml': configMap('secretive', { url: 'db://{{ .Values.password }}@db/{{ .Values.replicaCount }}' }),
      'templates/b.yaml': { ...secret('secretive-own', {}), stringData: { fixed: 'made-by-the-chart' } },
    });
    await namespace.apply(secret('secretive', { password: PASSWORD }));
    const chart = await namespace.installChart('secretive', {
      ...own,
      valuesSecrets: [{ name: 'secretive' }],
      set: { replicas: 2 },
    });
    const rotated = secret('secretive', { password: `${PASSWORD}-2` });

    const diff = await plugin('diff', '-f', fileOf(rotated));
    expect(diff).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Did you mean replicaCount\?[^]*\(changed\)/),
    });
    const whole = fileOf(rotated, helmChart('secretive', chart.spec));
    const masked = await plugin('template', '-f', whole);
    expect(masked).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('db://[redacted]@db'),
      stderr: expect.stringContaining('replicaCount?'),
    });
    expect(JSON.stringify([diff, masked])).not.toMatch(new RegExp(`${PASSWORD}|made-by-the-chart`));
    expect((await plugin('template', '-f', whole, '--show-secrets')).stdout).toContain(`db://${PASSWORD}-2@db`);
    expect(await plugin('template', '-f', fileOf(helmChart('secretive', chart.spec)))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Secret secretive is not in the input'),
    });
  },
);

test.concurrent("the cluster's login goes only to the source that the live HelmChart names", async () => {
  const login = { username: 'robot', password: PASSWORD };
  const directory = await packageEcho('1.0.0', '1.1.0');
  const [ours, theirs] = [await serveCharts(directory, { authorization: basic(login) }), await serveCharts(directory)];
  await applySecret(namespace, 'login', login);
  const chart = await namespace.installChart('private', {
    repo: ours.url,
    version: '1.0.0',
    authSecret: { name: 'login' },
  });
  const diff = (more: object) =>
    plugin('diff', '-f', fileOf(helmChart('private', { ...chart.spec, version: '1.1.0', ...more })));

  expect((await diff({})).stdout).toContain('1.0.0 → 1.1.0');
  expect((await diff({ repo: theirs.url })).stdout).toContain('spec.authSecret is not used');
  expect(theirs.requests).not.toEqual([]);
  expect(theirs.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test.concurrent('a missing helm, or a missing right, gives one line, and lint needs neither', async () => {
  const file = fileOf(helmChart('denied', fixture('echo')));
  const bare = (command: string) => {
    const args = [inCheckout('dist/kubectl-helmchart.js'), command, '-f', file];
    return spawnSync(process.execPath, args, { env: { PATH: scratchDirectory() }, encoding: 'utf8' });
  };
  expect(bare('lint')).toMatchObject({ status: 0, stdout: '' });
  expect(bare('template')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: there is no helm on PATH.*\n$/),
  });

  await namespace.kubectl('create', 'serviceaccount', 'reader');
  await namespace.kubectl(
    'create',
    'role',
    'reader',
    '--verb=get,list',
    '--resource=helmcharts,helmchartconfigs,secrets,configmaps',
  );
  await namespace.kubectl(
    'create',
    'rolebinding',
    'reader',
    '--role=reader',
    `--serviceaccount=${namespace.name}:reader`,
  );
  const config = JSON.parse(await namespace.kubectl('config', 'view', '--flatten', '--minify', '--output=json'));
  config.users[0].user = { token: (await namespace.kubectl('create', 'token', 'reader')).trim() };
  const { code, stderr } = await plugin('diff', '-f', file, '--kubeconfig', fileOf(config));
  expect([code, stderr.match(/^error: .*/gm)]).toEqual([
    2,
    [expect.stringMatching(/a right is missing.*cannot patch resource "configmaps"/)],
  ]);
});

test.concurrent('lint reads a folder as people keep one, and agrees with the API server', async () => {
  const folder = scratchDirectory();
  const specs = [
    {},
    { version: 1.2 },
    { verison: '1' },
    { driftPolicy: 'Detect' },
    { timeout: '5 min' },
    { wait: null },
    { dependsOn: [null] },
    { chart: '-x' },
  ];
  const charts = specs.map((spec, at) => helmChart(`c${at}`, fixture('echo', spec)));
  for (const chart of charts)
    writeFileSync(join(folder, `${chart.metadata.name}.yaml`), `\ufeff${stringify(chart).replaceAll('\n', '\r\n')}`);
  writeFileSync(join(folder, 'broken.yaml'), 'a: [');
  symlinkSync(folder, join(folder, 'loop'));

  const { code, stdout } = await plugin('lint', '-f', folder, '-o', 'json');
  const refused = await Promise.all(
    charts.map((chart) =>
      namespace.tryToCreate(chart).then(
        () => [],
        () => `${chart.metadata.name}.yaml`,
      ),
    ),
  );
  expect([code, JSON.parse(stdout).items.map(({ file }) => file.slice(folder.length + 1))]).toEqual([
    1,
    ['broken.yaml', ...refused.flat()],
  ]);
});

test.concurrent("diff -f marks as untried what needs another chart's CRD", async () => {
  const { crd, object } = await customKind(namespace, 'gadget');
  const file = fileOf(
    helmChart('gadget-kind', fixture('verbatim', holding(crd()))),
    helmChart('gadget', fixture('verbatim', { ...holding(object), dependsOn: [{ name: 'gadget-kind' }] })),
  );

  expect(await plugin('diff', '-f', file)).toMatchObject({ code: 1, stdout: expect.stringMatching(/Gadget gadget/) });
  const { items } = JSON.parse((await plugin('diff', '-f', file, '-o', 'json')).stdout);
  expect(JSON.stringify(items.find(({ name }) => name.endsWith('/gadget')))).toMatch(/untried/i);
});
