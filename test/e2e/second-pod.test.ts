/** Kubernetes may give one Job a second pod, if the API server dies as the first is created. */
import { expect, test } from '@jest/globals';
import { startGate } from '../support/gate.js';
import { useSandbox } from '../support/sandbox.js';
import { claim, gatedHook, holding, uidOf } from '../support/verbatim.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';

const { namespace, controller } = useSandbox('second-pod');

/** Without the labels by which the Job would find the copy, and delete it before it has run. */
async function runCopyOfPod(jobName: string, name: string) {
  const [{ metadata, spec }] = await namespace.list('pods', `--selector=job-name=${jobName}`);
  const labels = Object.fromEntries(Object.entries(metadata.labels).filter(([key]) => !key.endsWith('controller-uid')));
  const { annotations } = metadata;
  await namespace.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name, labels, annotations }, spec });
  await namespace.kubectl('wait', `pod/${name}`, '--for=jsonpath={.status.phase}=Failed', KUBECTL_TIMEOUT);
  const { status } = await namespace.get('pod', name);
  return JSON.parse(status.containerStatuses[0].state.terminated.message);
}

test("a Job's second pod leaves the first one's lock alone, and the upgrade makes one revision", async () => {
  const gate = await startGate();
  const chart = await namespace.installChart('twice', { ...holding(claim('twice')), wait: false });
  const uid = await uidOf(namespace, 'pvc', 'twice');
  await chart.apply(holding(claim('twice'), gatedHook('twice', 'pre-upgrade', gate)));
  await gate.reached();
  const { jobName } = await chart.until('run', ({ status }) => status === 'Running');

  const report = await runCopyOfPod(jobName, 'second');

  expect(report.error.reason).toBe('ReleaseLocked');
  expect(await chart.revisions()).toEqual(['deployed', 'pending-upgrade']);
  gate.open();
  await chart.ready();
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
  expect(await uidOf(namespace, 'pvc', 'twice')).toBe(uid);
});

test("a new leader takes the first pod's success for the result, and not the second one's failure", async () => {
  const gate = await startGate();
  const chart = await namespace.applyChart('unseen', holding(gatedHook('unseen', 'pre-install', gate)));
  await gate.reached();
  const { jobName } = await chart.until('run', ({ status }) => status === 'Running');
  const leader = (await controller.pod()).metadata.name;
  await namespace.kubectl('scale', 'deployment/helm-controller', '--replicas=0');
  await namespace.kubectl('wait', `pod/${leader}`, '--for=delete', KUBECTL_TIMEOUT);
  await runCopyOfPod(jobName, 'failed');
  gate.open();
  await namespace.kubectl('wait', `job/${jobName}`, '--for=condition=Complete', KUBECTL_TIMEOUT);

  await namespace.kubectl('scale', 'deployment/helm-controller', '--replicas=1');

  expect((await chart.ready()).history).toMatchObject([{ jobName, result: 'Succeeded', revision: 1 }]);
});
