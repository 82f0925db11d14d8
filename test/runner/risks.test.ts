import { expect, test } from '@jest/globals';
import { after, checkAndFollow, edit, rollBack } from '../support/attempts.js';
import { statefulSet } from '../support/data.js';
import { customKind } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { APPROVE, planOf } from '../support/plans.js';
import { revisionsOf } from '../support/releases.js';
import { claim, configMap, deployment, deploymentWith, holding, refused } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('risks', { defaultApproval: 'Risky' });

const kindsIn = ({ plan }) => plan.risks.map(({ kind }) => kind).sort();
const approved = (chart, { plan }) => after(chart, () => chart.annotate(APPROVE, plan.id));
const role = (name: string, ...verbs: string[]) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: `${namespace.name}-${name}` },
  rules: [{ apiGroups: [''], resources: ['nodes'], verbs }],
});

test.concurrent('only a risk is held: after an edit, a check, a rollback and a restore', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', role('follow', 'get'));
  const chart = await namespace.installChart('follow', repository.followed);
  await edit(chart, { values: { colour: 'red' } });
  expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'red' });
  expect(await chart.jobs()).toHaveLength(2);

  await repository.publish('1.1.0', role('follow', 'get'));
  expect((await checkAndFollow(chart)).reason).toBe('Deployed');
  await repository.publish('1.2.0', role('follow', 'get', 'delete'));
  const held = await checkAndFollow(chart);
  expect(held).toMatchObject({ reason: 'AwaitingApproval', message: expect.stringContaining('gains delete on nodes') });
  expect(held.history.map(({ action, result }) => `${action} ${result}`)[0]).toBe('Plan Succeeded');
  expect(await namespace.jobLog(held.plan.jobName)).toMatch(/^\+ +- delete$/m);
  expect((await live(chart)).version).toBe('1.1.0');

  await edit(chart, { values: { colour: 'green' } });
  expect(await live(chart)).toEqual({ version: '1.1.0', colour: 'green' });
  await approved(chart, await checkAndFollow(chart));
  expect((await live(chart)).version).toBe('1.2.0');
  expect((await rollBack(chart, 3)).reason).toBe('RolledBack');

  // The restored HelmChart names a version whose rights the release no longer has.
  await chart.apply({ deletionPolicy: 'Orphan' });
  await chart.delete();
  const restored = await namespace.applyChart('follow', {
    ...chart.spec,
    version: '1.2.0',
    deletionPolicy: 'Uninstall',
  });
  expect(kindsIn({ plan: await planOf(restored) })).toEqual(['RightsWidened']);
  expect((await live(chart)).version).toBe('1.1.0');
  await restored.apply({ version: '1.1.0' });
  await restored.ready();
  await restored.delete();
});

test.concurrent('a plan names each kind of risk, and what will restart', async () => {
  const repository = await ownRepository();
  const widget = await customKind(namespace, 'widget');
  const [wide, narrow] = [widget.crd(), widget.crd()];
  wide.spec.versions.push({ ...wide.spec.versions[0], name: 'v2', storage: false });
  const set = (name: string) => ({ ...deployment(name), kind: 'StatefulSet' });
  await repository.publish('1.0.0', wide, claim('all'), set('old'), deployment('all'), deployment('fixed'));
  const changed = [deploymentWith('all', { args: ['new'] }), deployment('fixed', { app: 'other' }), refused('all')];
  await repository.publish('2.0.0', narrow, set('new'), ...changed, role('all', 'get'));
  await repository.publish('0.9.0', wide, claim('all'), set('old'), deployment('all'), deployment('fixed'));
  const chart = await namespace.installChart('all', repository.range);

  const up = await edit(chart, { version: '2.0.0' });
  expect(kindsIn(up)).toEqual([
    'CrdNarrowed',
    'DataDeleted',
    'MajorVersion',
    'Recreated',
    'Refused',
    'RightsWidened',
    'StatefulSetReplaced',
  ]);
  expect(up.plan.restarts).toContain('Deployment all');
  expect(kindsIn(await edit(chart, { version: '0.9.0' }))).toEqual(['Downgrade']);
  expect((await edit(chart, { version: '1.x' })).reason).toBe('Deployed');
  expect(await revisionsOf(namespace, 'all')).toEqual(['deployed']);
});

test.concurrent('an approved Job that meets a new risk changes nothing, and makes a new plan', async () => {
  const holds = (text: string) => holding(configMap('late', { text }), configMap('late-other', { text }));
  const chart = await namespace.installChart('late', holds('first'));
  const first = await edit(chart, { ...holds('second'), approval: 'Manual' });
  expect(first.plan.risks).toBeUndefined();
  await namespace.patch('configmap/late', { immutable: true });

  const second = await approved(chart, first);
  expect([second.reason, kindsIn(second)]).toEqual(['AwaitingApproval', ['Recreated']]);
  expect(second.plan.id).not.toBe(first.plan.id);
  expect((await namespace.get('configmap', 'late-other')).data.text).toBe('first');

  await namespace.kubectl('delete', 'configmap/late');
  expect((await approved(chart, second)).reason).toBe('Deployed');
  expect((await namespace.get('configmap', 'late')).data.text).toBe('second');
});

test.concurrent(
  "Automatic holds no risk that is no loss, and a conflict with the admin's default names it",
  async () => {
    const chart = await namespace.installChart('plain', {
      ...holding(statefulSet('plain', 0)),
      wait: false,
      approval: 'Automatic',
    });
    expect((await edit(chart, holding(configMap('plain')))).reason).toBe('Deployed');
    await chart.apply({ approval: undefined, failurePolicy: 'reinstall', ...holding() });
    expect((await chart.reaches('InvalidSpec')).message).toContain('DEFAULT_APPROVAL');
  },
);
