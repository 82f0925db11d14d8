import { expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { condition } from '../support/helm-chart.js';
import { planOf } from '../support/plans.js';
import { createRunnerAccount } from '../support/runner-account.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { injectSidecars } from '../support/sidecar-injector.js';
import { configMap, holding } from '../support/verbatim.js';
import { eventually, KUBECTL_TIMEOUT } from '../support/wait.js';

const plain = useNamespace('pod');
// Each of these obstacles affects a whole namespace.
const full = useNamespace('quota');
const meshed = useNamespace('mesh');
const accountless = useNamespace('no-account');
const crowded = useNamespace('crowded');
const withAccount = [plain, full, meshed, crowded].map(({ name }) => name);
useController(plain, { watchNamespaces: [...withAccount, accountless.name], runner: { namespaces: withAccount } });

test.concurrent(
  'an injected sidecar hides no result, is cleaned up, and does not hold up the next change',
  async () => {
    await injectSidecars(meshed);
    const chart = await meshed.installChart('meshed');
    const [pod] = await chart.labelled('pods');
    expect(pod.spec.containers.map(({ name }) => name)).toEqual(['sidecar', 'helm']);

    await chart.apply({ set: { colour: 'red' } });
    await chart.ready();
    expect(await chart.values()).toMatchObject({ colour: 'red' });

    const pods = (await chart.labelled('pods')).map(({ metadata }) => `pod/${metadata.name}`);
    await meshed.kubectl('wait', '--for=delete', ...pods, KUBECTL_TIMEOUT);
    await chart.settled();
    expect(await chart.jobs()).toHaveLength(2);
  },
);

test.concurrent(
  'a slow init container blocks nothing, and a plan among many containers is read and keeps its diff',
  async () => {
    const container = (name, more) => ({ name, image: IMAGES.pause, securityContext: { runAsUser: 65534 }, ...more });
    const gate = await startGate();
    const script = `http.get('${JSON.parse(gate.spec.valuesContent).gate.url}', () => process.exit())`;
    await injectSidecars(crowded, [
      {
        op: 'add',
        path: '/spec/initContainers',
        value: [container('slow', { image: IMAGES.job, command: ['node', '--eval', script] })],
      },
      ...['a', 'b', 'c'].map((name) => ({ op: 'add', path: '/spec/containers/-', value: container(name) })),
    ]);
    const objects = Array.from({ length: 25 }, (_, index) => configMap(`${'long-'.repeat(20)}${index}`));
    const chart = await crowded.applyChart('crowded', { ...holding(...objects), approval: 'Manual' });
    await gate.reached();
    const [{ metadata }] = await chart.labelled('pods');
    const involvedObject = { kind: 'Pod', namespace: crowded.name, name: metadata.name, uid: metadata.uid };
    await crowded.apply({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: 'policy' },
      type: 'Warning',
      reason: 'PolicyViolation',
      message: 'audit',
      involvedObject,
    });

    // The controller reads the events of a pod that is slow to start, and removes a finished one, only after some time.
    const lookAgain = async (...changes) => {
      const patch = [...changes, { op: 'replace', path: '/status/observedGeneration', value: 0 }];
      await crowded.patch('helmchart/crowded', patch, '--subresource=status');
      await crowded.kubectl(
        'wait',
        '--for=jsonpath={.status.observedGeneration}=1',
        'helmchart/crowded',
        KUBECTL_TIMEOUT,
      );
      return (await crowded.get('helmchart', 'crowded')).status;
    };
    const isLongAgo = (time) => eventually(async () => expect(Date.now() - Date.parse(time)).toBeGreaterThan(12_000));
    await isLongAgo(metadata.creationTimestamp);
    const backdate = { op: 'replace', path: '/status/conditions/0/lastTransitionTime', value: '2000-01-01T00:00:00Z' };
    expect(condition(await lookAgain(backdate), 'Ready').reason).toBe('JobRunning');

    gate.open();
    const plan = await planOf(chart);
    expect(plan.add).toBe(25);
    await isLongAgo((await lookAgain()).history[0].finishedAt);
    await lookAgain();
    expect(await crowded.kubectl('logs', `job/${plan.jobName}`, '--container=helm')).toContain('+++ ConfigMap long-');
  },
);

test.concurrent('a jobImage that cannot be pulled is named, and a corrected spec replaces its Job', async () => {
  const chart = await plain.applyChart('unpullable', { jobImage: IMAGES.missing });

  const blocked = await chart.reaches('JobBlocked');
  expect(blocked.status).toBe('Blocked');
  expect(blocked.message).toContain(IMAGES.missing);
  expect(condition(blocked, 'Ready').status).toBe('False');

  await chart.apply({ jobImage: undefined });
  await chart.ready();
  await expect(plain.get('job', blocked.jobName)).rejects.toThrow('NotFound');
});

test.concurrent('a quota of no pods is named, and the chart installs once it is lifted', async () => {
  await full.kubectl('create', 'quota', 'no-pods', '--hard=pods=0');
  await full.kubectl('wait', '--for=jsonpath={.status.used.pods}=0', 'quota/no-pods', KUBECTL_TIMEOUT);
  const chart = await full.applyChart('over-quota');

  expect((await chart.reaches('JobBlocked')).message).toContain('exceeded quota: no-pods');

  await full.kubectl('delete', 'quota', 'no-pods');
  await chart.ready();
});

test.concurrent('a missing ServiceAccount is named, and the chart installs once it exists', async () => {
  const chart = await accountless.applyChart('anonymous');

  expect((await chart.reaches('JobBlocked')).message).toContain('serviceaccount "helm-runner" not found');

  await createRunnerAccount(accountless);
  await chart.ready();
});

test.concurrent(
  'when Helm runs out of memory, status points at the limit, and lifting it heals the chart',
  async () => {
    const job = { resources: { limits: { memory: '128Mi' } } };
    const chart = await plain.applyChart('greedy', { chart: 'greedy', job });

    expect((await chart.reaches('OutOfMemory')).message).toContain('job.resources.limits.memory');

    await chart.apply({ job: undefined });
    await chart.ready();
  },
);
