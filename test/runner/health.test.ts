import { expect, test } from '@jest/globals';
import { checkAndFollow, CHECKED, edit, warning } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { condition } from '../support/helm-chart.js';
import { total } from '../support/metrics.js';
import { usePlugin } from '../support/plugin.js';
import { attemptOf } from '../support/record.js';
import { revisionsOf } from '../support/releases.js';
import { deployment, deploymentWith, holding, idling } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useNamespace, useRunner } from './support/harness.js';

const elsewhere = useNamespace('elsewhere');
const { namespace, controller } = useRunner('health', { minInterval: 1, workloadNamespaces: elsewhere.name });
const { plugin } = usePlugin(namespace);

const reaches = async (chart, type: string, reason: string) =>
  condition(
    await chart.until(`have ${type} for ${reason}`, (status) => condition(status, type)?.reason === reason),
    type,
  );
const CORRECTED = { ...CHECKED, driftPolicy: 'Correct' };
const argsOf = async (name: string) => (await namespace.get('deployment', name)).spec.template.spec.containers[0].args;
const tamper = (name: string, manager = 'kubectl-edit') =>
  namespace.patch(
    `deployment/${name}`,
    [{ op: 'replace', path: '/spec/template/spec/containers/0/args', value: ['edited'] }],
    `--field-manager=${manager}`,
  );
const actionsOf = async (chart) =>
  (await chart.jobs()).map(({ metadata }) => JSON.parse(metadata.annotations['helm.kubedex.com/attempt']).action);

test.concurrent('Healthy sits out a rollout, and then follows the pods with no Job', async () => {
  const chart = await namespace.installChart('pods', { chart: 'hello', version: '0.1.0' });
  await reaches(chart, 'Healthy', 'WorkloadsAvailable');
  await edit(chart, { set: { replicas: 2, message: 'another' } });
  await reaches(chart, 'Healthy', 'WorkloadsAvailable');
  const events = () =>
    namespace.events.seen.filter(
      ({ involvedObject }) => involvedObject.kind === 'HelmChart' && involvedObject.name === 'pods',
    );
  await chart.event('Deployed');
  expect(events().filter(({ type }) => type === 'Warning')).toEqual([]);

  // Only this chart has pods that are not a Job's.
  await namespace.kubectl('create', 'quota', 'none', '--hard=pods=0', '--scopes=NotTerminating,BestEffort');
  await eventually(async () => expect((await namespace.get('resourcequota', 'none')).status.hard).toBeDefined());
  const { matchLabels } = (await namespace.get('deployment', 'pods')).spec.selector;
  const selector = `--selector=${Object.entries(matchLabels).map((each) => each.join('='))}`;
  await namespace.kubectl('delete', 'pods', selector, '--wait=false');
  const status = await chart.until('be unhealthy', (each) =>
    /0 of 2.*cannot be created/.test(condition(each, 'Healthy').message),
  );
  expect([condition(status, 'Ready').status, condition(status, 'Healthy')]).toMatchObject([
    'True',
    { status: 'False', message: expect.stringContaining(`Deployment ${namespace.name}/pods`) },
  ]);
  expect(await namespace.kubectl('get', 'helmchart', 'pods')).toMatch(/HEALTHY[^]*Deployed +\w+ +False/);
  expect((await plugin('status')).stdout).toMatch(/^pods .* False +-$[^]*0 of 2/m);
  expect(total(await controller.metrics(), 'chart_healthy', { chart: 'pods' })).toBe(0);

  await namespace.kubectl('delete', 'quota', 'none');
  // Any change of a ReplicaSet ends its growing delay.
  await namespace.kubectl('annotate', 'replicasets', selector, 'example.test/again=now');
  await reaches(chart, 'Healthy', 'WorkloadsAvailable');
  await namespace.kubectl('delete', 'deployment', 'pods');
  expect((await reaches(chart, 'Healthy', 'WorkloadMissing')).status).toBe('False');
  expect(await actionsOf(chart)).toEqual(['Apply', 'Apply']);
});

test.concurrent.each(['StatefulSet', 'DaemonSet'])(
  'Healthy sits out the rollout of a %s, and follows its pod',
  async (kind) => {
    const name = kind.toLowerCase();
    const holds = (text: string) => ({ ...holding(idling(kind, name, text)), targetNamespace: elsewhere.name });
    const chart = await namespace.installChart(name, holds('first'));
    await reaches(chart, 'Healthy', 'WorkloadsAvailable');
    await edit(chart, holds('second'));
    await reaches(chart, 'Healthy', 'WorkloadsAvailable');
    await chart.event('Deployed');
    const ofChart = ({ involvedObject }) => involvedObject.kind === 'HelmChart' && involvedObject.name === name;
    expect(namespace.events.seen.filter(ofChart).filter(({ type }) => type === 'Warning')).toEqual([]);

    const selector = `--selector=app=${name}`;
    await elsewhere.kubectl('set', 'image', 'pods', selector, `main=${IMAGES.missing}`);
    expect((await reaches(chart, 'Healthy', 'WorkloadUnavailable')).message).toContain(
      `${kind} ${elsewhere.name}/${name}: 0 of 1 pods are available`,
    );
    await elsewhere.kubectl('delete', 'pods', selector);
    await reaches(chart, 'Healthy', 'WorkloadsAvailable');
    expect(await actionsOf(chart)).toEqual(['Apply', 'Apply']);
  },
);

test.concurrent(
  'an edit and a deletion are repaired at once, and upgrades and autoscalers start no check',
  async () => {
    const holds = (text: string, ...more: object[]) => holding(deploymentWith('edited', { args: [text] }), ...more);
    const chart = await namespace.installChart('edited', {
      ...holds('first', deployment('dropped')),
      ...CORRECTED,
      wait: false,
    });
    await edit(chart, holds('second'));
    const scale = (replicas: number) =>
      namespace.patch('deployment/edited', { spec: { replicas } }, '--subresource=scale', '--field-manager=autoscaler');
    await scale(1);
    await reaches(chart, 'Healthy', 'RollingOut');
    await chart.settled();
    expect(await actionsOf(chart)).toEqual(['Apply', 'Apply']);

    await tamper('edited');
    await reaches(chart, 'Drifted', 'DriftCorrected');
    expect(await argsOf('edited')).toEqual(['second']);
    await namespace.kubectl('delete', 'deployment', 'edited');
    await eventually(async () => expect(await argsOf('edited')).toEqual(['second']));
    await chart.until('have repaired it', ({ check }) => /deleted/.test(check?.drift.objects));
    await chart.settled();
    expect(await actionsOf(chart)).toEqual(['Apply', 'Apply', 'Check', 'Check']);
  },
);

test.concurrent('a fight is reported, and not fed', async () => {
  const chart = await namespace.installChart('fought', {
    ...holding(deploymentWith('fought', { args: ['own'] })),
    ...CORRECTED,
  });
  for (const round of [1, 2, 3]) {
    await tamper('fought', 'rival');
    await chart.until(
      `end round ${round}`,
      ({ internal: { attempt } }) => attempt.trigger.series?.checks === round && !!attempt.outcome,
    );
  }
  await tamper('fought', 'rival');
  expect(await reaches(chart, 'Drifted', 'Contested')).toMatchObject({
    status: 'True',
    message: expect.stringContaining('by rival'),
  });
  await warning(chart, 'Contested');
  expect(await argsOf('fought')).toEqual(['edited']);
  await checkAndFollow(chart);
  expect(await argsOf('fought')).toEqual(['own']);
});

test.concurrent("someone else's rollback is reported at once, and stands until the interval", async () => {
  const holds = (text: string) => holding(deploymentWith('undone', { args: [text] }));
  const chart = await namespace.installChart('undone', { ...holds('first'), ...CORRECTED });
  await edit(chart, holds('second'));
  await namespace.helm('rollback', 'undone', '1');
  await warning(chart, 'DriftDetected', 'evision');
  await chart.reaches('ReleaseChanged');
  await tamper('undone');
  await chart.until('be checked again', (status) => attemptOf(status).number > 3 && !!attemptOf(status).outcome);
  expect(await revisionsOf(namespace, 'undone')).toHaveLength(3);

  expect((await checkAndFollow(chart)).reason).toBe('Deployed');
  expect(await argsOf('undone')).toEqual(['second']);
});
