import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { serveCharts } from '../support/chart-server.js';
import { run } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { customKind, inline, packageChart, publishChart } from '../support/own-chart.js';
import { startRegistry } from '../support/registry.js';
import { startRepository } from '../support/repository.js';
import { scratchDirectory } from '../support/scratch.js';
import { configMap, deployment, holding, hook } from '../support/verbatim.js';
import { NO_EARLY_CHECKS, useRunner } from './support/harness.js';

const { namespace } = useRunner('checks', { minInterval: '1s', ...NO_EARLY_CHECKS });

/** Has the chart checked only until `holds`, since every check costs a Job. */
async function checkUntil(chart, description, holds, spec = {}) {
  await chart.apply({ ...spec, interval: '3s' });
  try {
    return await chart.until(description, holds);
  } finally {
    await chart.apply({ interval: undefined, driftPolicy: undefined });
  }
}

const isAt = (revision) => (status) => status.status === 'Succeeded' && status.release.revision === revision;
const drift = (reason) => (status) => condition(status, 'Drifted')?.reason === reason;
const patch = (object, change) => namespace.kubectl('patch', object, '--type=merge', `-p=${JSON.stringify(change)}`);
const dataOf = async (name) => (await namespace.get('configmap', name)).data;

test.concurrent('a range is followed, and a repository that is down leaves the chart Ready and says so', async () => {
  const repository = await startRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('range', { repo: repository.url, version: '1.x' });
  await repository.publish('1.1.0');
  await repository.publish('2.0.0');

  repository.goDown();
  const down = await checkUntil(chart, 'fail a check', ({ check }) => !!check?.error);
  expect(trueConditions(down)).toEqual(['Ready']);
  expect(condition(down, 'Ready').message).toMatch(/The last check failed.*503/s);

  repository.comeBack();
  expect((await checkUntil(chart, 'upgrade', isAt(2))).release.chartVersion).toBe('1.1.0');
});

test.concurrent('an OCI tag that has moved is followed', async () => {
  const login = { username: 'pusher', password: 'marker-40d1' };
  const { plainHost } = await startRegistry(login);
  const repo = `oci://${plainHost}/charts`;
  const push = async (build) => {
    const archive = await packageChart({ 'templates/map.yaml': configMap('moved', { build }) });
    await run('helm', [
      'push',
      archive,
      repo,
      '--plain-http',
      `--username=${login.username}`,
      `--password=${login.password}`,
    ]);
  };
  await push('first');
  const authSecret = await applySecret(namespace, 'registry', login);
  const chart = await namespace.installChart('moved', {
    chart: 'own',
    repo,
    version: '1.0.0',
    plainHTTP: true,
    authSecret,
  });

  await push('second');
  await checkUntil(chart, 'upgrade', isAt(2));

  expect(await dataOf('moved')).toEqual({ build: 'second' });
});

test.concurrent.each([
  ['Helm 4', 'quiet4', undefined],
  ['Helm 3', 'quiet3', IMAGES.jobWithHelm3],
])(
  'with %s, checks that find nothing make no revision despite random values, and Ready never wavers',
  async (_, name, jobImage) => {
    const directory = scratchDirectory();
    const files = {
      'templates/deployment.yaml': { ...deployment(name), metadata: { name, annotations: null } },
      'templates/secret.yaml': `{ apiVersion: v1, kind: Secret, metadata: { name: ${name} }, stringData: { key: "{{ randAlpha 16 }}" } }`,
    };
    await publishChart(files, '1.0.0', directory);
    const chart = await namespace.installChart(name, {
      chart: 'own',
      repo: (await serveCharts(directory)).url,
      jobImage,
    });
    const before = condition(await chart.ready(), 'Ready');

    const checks = new Set();
    const isSecond = ({ check }) => !!check && checks.add(check.at).size === 2;
    const status = await checkUntil(chart, 'be checked twice', isSecond, { driftPolicy: 'Correct' });

    expect(condition(status, 'Drifted')).toMatchObject({ status: 'False', reason: 'NoDrift' });
    expect(condition(status, 'Ready')).toEqual({ ...before, observedGeneration: status.observedGeneration });
    expect(await chart.revisions()).toEqual(['deployed']);
    expect(await namespace.list('events', `--field-selector=involvedObject.name=${name},type=Warning`)).toEqual([]);
  },
);

test.concurrent(
  'Detect names what has drifted, and Correct repairs all but what is ignored or autoscaled',
  async () => {
    const chart = await namespace.installChart('drift', {
      ...holding(
        configMap('edited', { a: '1', free: '1' }),
        configMap('removed', { b: '2' }),
        deployment('scaled'),
        deployment('auto'),
      ),
      driftIgnore: [{ kind: 'ConfigMap', name: 'edited', paths: ['/data/free'] }],
    });
    await patch('configmap/edited', { data: { a: 'by hand', free: 'by hand', extra: 'by hand' } });
    await namespace.kubectl('delete', 'configmap/removed');
    // Unschedulable, so that scaling them starts no container.
    for (const name of ['scaled', 'auto'])
      await patch(`deployment/${name}`, { spec: { template: { spec: { nodeSelector: { none: 'none' } } } } });
    await namespace.kubectl('scale', 'deployment/scaled', '--replicas=1');
    const scale = ['--subresource=scale', '--type=merge', '--field-manager=autoscaler', '-p={"spec":{"replicas":1}}'];
    await namespace.kubectl('patch', 'deployment/auto', ...scale);

    const detected = await checkUntil(chart, 'find drift', drift('DriftDetected'), { driftPolicy: 'Detect' });
    expect(trueConditions(detected)).toEqual(['Drifted', 'Ready']);
    expect(condition(detected, 'Drifted').message).toBe(
      'ConfigMap edited: /data/a; ConfigMap removed: deleted; Deployment scaled: /spec/replicas',
    );
    expect((await dataOf('edited')).a).toBe('by hand');

    await checkUntil(chart, 'repair it', drift('DriftCorrected'), { driftPolicy: 'Correct' });
    expect(await dataOf('edited')).toEqual({ a: '1', free: 'by hand', extra: 'by hand' });
    expect(await dataOf('removed')).toEqual({ b: '2' });
    expect((await namespace.get('deployment', 'scaled')).spec.replicas).toBe(0);
    expect((await namespace.get('deployment', 'auto')).spec.replicas).toBe(1);
    expect(await chart.revisions()).toEqual(['deployed']);

    await chart.apply(holding(configMap('edited', { a: '3' }), configMap('removed', { b: '3' })));
    await chart.ready();
    expect([(await dataOf('edited')).a, await dataOf('removed')]).toEqual(['3', { b: '3' }]);
  },
);

test.concurrent('Correct installs a release again that was uninstalled by hand', async () => {
  const chart = await namespace.installChart('lost');
  await namespace.helm('uninstall', 'lost');

  await checkUntil(chart, 'install again', ({ history }) => history.length === 2, { driftPolicy: 'Correct' });

  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent.each([
  ['Helm 4', 'four', undefined],
  ['Helm 3', 'three', IMAGES.jobWithHelm3],
])(
  'with %s, crdPolicy Update follows a range to a chart that changes, adds and drops CRDs, and deletes none',
  async (_, name, jobImage) => {
    const [changed, added, dropped] = await Promise.all(
      ['changed', 'added', 'dropped'].map((kind) => customKind(namespace, kind + name)),
    );
    const directory = scratchDirectory();
    await publishChart({ 'crds/a.yaml': changed.crd(), 'crds/b.yaml': dropped.crd() }, '1.0.0', directory);
    const { url } = await serveCharts(directory);
    const chart = await namespace.installChart(name, { chart: 'own', repo: url, jobImage, crdPolicy: 'Update' });

    const next = { 'crds/a.yaml': changed.crd('second'), 'crds/b.yaml': added.crd(), 'templates/a.yaml': added.object };
    await publishChart(next, '1.1.0', directory);
    await checkUntil(chart, 'upgrade', isAt(2));

    expect([await changed.description(), await dropped.description()]).toEqual(['second', 'first']);
    expect(await namespace.list(added.name)).toHaveLength(1);
  },
);

test.concurrent('crdPolicy Skip creates no CRD, and with Update one that is refused stops the upgrade', async () => {
  const skipped = await customKind(namespace, 'skipped');
  const source = await inline({ 'crds/a.yaml': skipped.crd() });
  const chart = await namespace.installChart('skip', { ...source, crdPolicy: 'Skip' });
  await expect(skipped.description()).rejects.toThrow('NotFound');

  const broken = { ...skipped.crd(), spec: { ...skipped.crd().spec, scope: 'Nowhere' } };
  await chart.apply({ ...(await inline({ 'crds/a.yaml': broken })), crdPolicy: 'Update', backOffLimit: 0 });

  expect((await chart.reaches('HelmFailed')).message).toContain(skipped.name);
  expect(await chart.revisions()).toEqual(['deployed']);
});

const tested = (name, script) => ({ ...holding(configMap(name, { script }), hook(name, 'test', script)), test: true });
const FAILING = 'console.log("no answer"); process.exit(1)';

test.concurrent('a failing test is named and retried, without another revision', async () => {
  const chart = await namespace.applyChart('retried', { ...tested('retried', FAILING), backOffLimit: 1 });
  await chart.until('fail once', ({ failures }) => failures > 0);

  const status = await chart.until('give up', (status) => trueConditions(status).includes('Stalled'));

  expect(status.history.map(({ result }) => result)).toEqual(['TestFailed', 'TestFailed']);
  expect(condition(status, 'Ready').message).toMatch(/retried-hook.*no answer/s);
  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent(
  'a passing test makes the chart Ready, and a failing one rolls back if the policy says so',
  async () => {
    const chart = await namespace.installChart('undone', { ...tested('undone', '0'), failurePolicy: 'rollback' });
    expect((await namespace.get('pod', 'undone-hook')).status.phase).toBe('Succeeded');

    await chart.apply(tested('undone', FAILING));

    const status = await chart.reaches('TestFailed');
    expect(status.message).toContain('Rolled back to revision 1');
    expect(trueConditions(status)).toContain('Stalled');
    expect(await dataOf('undone')).toEqual({ script: '0' });
  },
);
