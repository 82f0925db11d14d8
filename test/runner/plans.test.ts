/** A plan lists what the upgrade then does. */
import { expect, test } from '@jest/globals';
import { sizeOf } from '../../src/api/status/changes.js';
import { diffIn } from '../../src/cli/output/plan.js';
import { applySecret } from '../support/access.js';
import { after, checkAndFollow, rollBack } from '../support/attempts.js';
import { BOTH_HELMS } from '../support/helms.js';
import { customKind, inline } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { APPROVE, approve, planOf } from '../support/plans.js';
import { claim, configMap, deployment, deploymentWith, holding } from '../support/verbatim.js';
import { defineWidgets } from '../support/widgets.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('plans');

const POLICY = 'helm.sh/resource-policy';
/** What the plugin's `diff` prints, which it takes from the log of the plan's Job. */
const diffOf = (plan) => diffIn(plan.log.split('\n'), plan).join('\n');
const listed = ({ changes }) =>
  changes.map(({ action, object, hook }) => `${action} ${object}${hook ? ' (hook)' : ''}`);
const annotated = (object, annotations) => ({ ...object, metadata: { ...object.metadata, annotations } });

/** Installs without a plan, and then plans a change. */
async function planChange(name, before, change, meanwhile = async () => {}) {
  const chart = await namespace.installChart(name, { wait: false, ...before });
  await meanwhile();
  await chart.apply({ approval: 'Manual', ...change });
  return { chart, plan: await planOf(chart) };
}

test.concurrent('what is kept goes by the live object, as Helm does', async () => {
  const claims = holding(annotated(claim('unkept'), { [POLICY]: 'keep' }), claim('kept'));
  const { chart, plan } = await planChange('keep', claims, holding(), async () => {
    await namespace.kubectl('annotate', 'pvc/unkept', `${POLICY}-`);
    await namespace.kubectl('annotate', 'pvc/kept', `${POLICY}=keep`);
  });
  expect([listed(plan), plan.kept]).toEqual([['Remove PersistentVolumeClaim unkept'], ['PersistentVolumeClaim kept']]);

  await approve(chart, plan);
  await namespace.kubectl('wait', '--for=delete', 'pvc/unkept');
  expect((await namespace.get('pvc', 'kept')).metadata.deletionTimestamp).toBeUndefined();
});

test.concurrent.each(BOTH_HELMS)(
  'with Helm %i, a plan foresees a refusal, and the next has the true changes',
  async (major, jobImage) => {
    const name = `half${major}`;
    const database = (password, replicas, ...more) =>
      holding(
        { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: { password } },
        { ...deployment(name), spec: { ...deployment(name).spec, replicas } },
        ...more,
      );
    const { chart, plan } = await planChange(
      name,
      { ...database('old', 0), jobImage, backOffLimit: 0 },
      database('new', -1, claim(name)),
    );
    expect(plan.risks).toEqual([
      { kind: 'Refused', object: `Deployment ${name}`, message: expect.stringContaining('spec.replicas') },
    ]);
    expect(plan.message).toContain(`IT WILL FAIL: the API server refuses Deployment ${name}`);

    expect(await after(chart, () => chart.annotate(APPROVE, plan.id))).toMatchObject({
      reason: 'HelmFailed',
      message: expect.stringContaining('partly applied'),
    });

    await chart.apply(database('old', 0));
    const revert = await planOf(chart, plan);
    expect([listed(revert), revert.kept]).toEqual([[`Change Secret ${name}`], [`PersistentVolumeClaim ${name}`]]);
    expect(revert.log).toContain('+  password: (hidden, changed)');
    await approve(chart, revert);
    expect((await namespace.get('secret', name)).data).toEqual({ password: btoa('old') });
  },
);

test.concurrent('a change of nothing but a hook has a diff', async () => {
  const hook = (value) => holding(annotated(configMap('hooked', { value }), { 'helm.sh/hook': 'pre-upgrade' }));
  const { plan } = await planChange('hook', hook('old'), hook('new'));

  expect(listed(plan)).toEqual(['Change ConfigMap hooked (hook)']);
  expect(sizeOf(plan)).toBe(1);
  expect(diffOf(plan)).toMatch(/^-\s+value: old\n\+\s+value: new$/m);
});

test.concurrent('a change of a secret value has masked lines, and an edit by hand only its field', async () => {
  const files = {
    'templates/a.yaml': deploymentWith('masked', { env: [{ name: 'TOKEN', value: '{{ .Values.token }}' }] }),
    'templates/b.yaml': configMap('edited', { a: 'chart', b: '{{ .Release.Revision }}' }),
  };
  const secret = async (name, token) => ({
    valuesSecrets: [await applySecret(namespace, name, { 'values.yaml': `token: ${token}` })],
  });
  const { plan } = await planChange(
    'masked',
    { ...(await inline(files)), ...(await secret('old', 'marker-5f01')) },
    await secret('new', 'marker-5f02'),
    () => namespace.patch('configmap/edited', { data: { a: 'marker-5f03' } }),
  );

  expect(listed(plan)).toEqual(['Change ConfigMap edited', 'Change Deployment masked']);
  expect(plan.log).toMatch(/^-\s+value: .*\n\+\s+value: .*\(changed\)/m);
  expect(plan.log).toContain('-/data/a: (as in the cluster)');
  expect(JSON.stringify(plan)).not.toContain('marker');
});

test.concurrent("a first plan has no disabled subchart's CRD, and says what it could not try", async () => {
  const [used, unused] = await Promise.all(['lever', 'pulley'].map((name) => customKind(namespace, name)));
  const elsewhere = `${namespace.name}-later`;
  const files = {
    'Chart.yaml': {
      apiVersion: 'v2',
      name: 'own',
      version: '1.0.0',
      dependencies: [{ name: 'sub', version: '1.0.0', condition: 'sub.enabled' }],
    },
    'values.yaml': { sub: { enabled: false } },
    'charts/sub/Chart.yaml': { apiVersion: 'v2', name: 'sub', version: '1.0.0' },
    'charts/sub/crds/a.yaml': unused.crd(),
    'crds/a.yaml': used.crd(),
    'templates/a.yaml': used.object,
    'templates/b.yaml': { apiVersion: 'v1', kind: 'Namespace', metadata: { ...used.crd().metadata, name: elsewhere } },
    'templates/c.yaml': configMap('', {}, { metadata: { name: 'inside', namespace: elsewhere } }),
  };
  const chart = await namespace.applyChart('first', {
    ...(await inline(files)),
    approval: 'Manual',
    crdPolicy: 'Update',
  });
  const plan = await planOf(chart);

  expect(plan).toMatchObject({ add: 4, untried: [`ConfigMap ${elsewhere}/inside`, 'Lever lever'] });
  expect(plan.risks).toBeUndefined();
  await approve(chart, plan);
  await expect(unused.description()).rejects.toThrow('NotFound');
});

test.concurrent(
  'version labels are summed up, and the plan of a withdrawn version gives way to a new one',
  async () => {
    const repository = await ownRepository();
    const labels = { 'helm.sh/chart': 'own-{{ .Chart.Version }}' };
    const objects = ['one', 'two'].map((name) => configMap('', {}, { metadata: { name, labels } }));
    await repository.publish('1.0.0', ...objects);
    const chart = await namespace.installChart('versions', repository.followed);
    await chart.apply({ approval: 'Manual' });
    await chart.ready();
    await repository.publish('1.1.0', ...objects);
    await checkAndFollow(chart);
    const plan = await planOf(chart);

    expect([listed(plan), plan.message]).toEqual([
      ['Change ConfigMap versions'],
      expect.stringContaining('3 to change (2 only in version labels)'),
    ]);
    expect(diffOf(plan).match(/^(\+\+\+|Only).*/gm)).toEqual([
      '+++ ConfigMap versions',
      'Only the version labels change in: ConfigMap one, ConfigMap two',
    ]);

    await repository.withdraw('1.1.0');
    await repository.publish('1.2.0', ...objects);
    expect((await checkAndFollow(chart)).plan.chartVersion).toBe('1.2.0');

    await repository.withdraw('1.2.0');
    await repository.publish('1.3.0', ...objects);
    const doomed = await planOf(chart, plan);
    await chart.annotate(APPROVE, doomed.id);
    await approve(chart, (await chart.until('plan again', ({ plan }) => plan?.chartVersion === '1.3.0')).plan);
    expect(await live(chart)).toMatchObject({ version: '1.3.0' });
  },
);

test.concurrent('an upgrade goes on from a stored manifest whose API is gone, and keeps the object', async () => {
  const { widget, serve } = await defineWidgets(namespace, 'old');
  const { chart, plan } = await planChange(
    'old',
    holding(widget('v1beta1')),
    holding(widget('v1', { spec: { a: 1 } })),
    () => serve('v1'),
  );
  const [{ metadata }] = await namespace.list(`widgets.${widget('v1').apiVersion.split('/')[0]}`);
  expect(listed(plan)).toEqual(['Change Widget old']);

  await approve(chart, plan);
  expect(await namespace.list(`widgets.${widget('v1').apiVersion.split('/')[0]}`)).toMatchObject([
    { metadata: { uid: metadata.uid }, spec: { a: 1 } },
  ]);
  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
});
