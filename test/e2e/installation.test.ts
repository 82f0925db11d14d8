import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { inCheckout } from '../support/environment.js';
import { doMainJob } from '../support/main-job.js';
import { useController, useNamespace } from '../support/sandbox.js';

const restricted = useNamespace('restricted', { 'pod-security.kubernetes.io/enforce': 'restricted' });
const second = useNamespace('second');
const unwatched = useNamespace('unwatched');
const watched = [restricted.name, second.name];
const controller = useController(restricted, { watchNamespaces: watched, runner: { namespaces: watched } });

const template = (...flags) => restricted.helm('template', inCheckout('charts/helm-controller'), ...flags);

test.concurrent('installed by its chart in a restricted namespace, the controller does the main job', async () => {
  await doMainJob(restricted, 'hello');

  expect(await controller.logs()).not.toMatch(/forbidden/i);
});

test.concurrent('the controller and its Jobs run with a read-only root', async () => {
  const chart = await restricted.installChart('read-only');

  const [jobPod] = await chart.labelled('pods');
  for (const pod of [jobPod, await controller.pod()]) {
    expect(pod.spec.containers).toMatchObject([{ securityContext: { readOnlyRootFilesystem: true } }]);
  }
});

test.concurrent('every namespace in watchNamespaces is served, and no other', async () => {
  await unwatched.applyChart('elsewhere');
  await second.installChart('here');

  const elsewhere = await unwatched.get('helmchart', 'elsewhere');
  expect(elsewhere.metadata.finalizers).toBeUndefined();
  expect(elsewhere.status?.jobName).toBeUndefined();
});

test.concurrent('the chart marks its CRDs to outlive the release', async () => {
  const crds = parseAllDocuments(await template('--show-only=templates/crds.yaml')).map((each) => each.toJS().metadata);

  expect(crds.map((crd) => crd.name)).toContain('helmcharts.helm.kubedex.com');
  for (const crd of crds) expect(crd.annotations).toMatchObject({ 'helm.sh/resource-policy': 'keep' });
});

test.concurrent('the chart refuses a list of namespaces together with watchAllNamespaces', async () => {
  await expect(template('--set=watchAllNamespaces=true,watchNamespaces={a}')).rejects.toThrow('not both');
});
