/** A HelmChart in one namespace can block, claim or read nothing in another. */
import { expect, test } from '@jest/globals';
import { PROTOCOL } from '../../src/api/runner/request.js';
import { condition } from '../support/helm-chart.js';
import { gone, startDeleting } from '../support/releases.js';
import { holding } from '../support/verbatim.js';
import { workload } from '../support/workloads.js';
import { useController, useNamespace } from './support/harness.js';
import { reportOnPod, UNRUN_IMAGE } from './support/node.js';

const [prod, tenant] = [useNamespace('prod'), useNamespace('tenant')];
useController([prod, tenant]);

/** It has no rights at all. */
async function powerless(name: string) {
  await tenant.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
  return { serviceAccountName: name };
}

test.concurrent('only a dependent whose Jobs may write in the namespace holds up a deletion', async () => {
  const chart = await prod.installChart('needed');
  const dependsOn = [{ name: 'needed', namespace: prod.name }];
  await (await tenant.applyChart('idle', { dependsOn, ignore: true, ...(await powerless('idle')) })).reaches('Ignored');
  const entitled = await tenant.installChart('entitled', { dependsOn });

  await startDeleting(chart);
  expect((await chart.reaches('DependentsExist')).message).toContain(`needed by HelmChart ${tenant.name}/entitled.`);

  await entitled.delete();
  await gone(chart);
});

test.concurrent('a Job that only says it has deployed a release neither owns it nor sees its workloads', async () => {
  const claim = {
    targetNamespace: prod.name,
    releaseName: 'shop',
    jobImage: UNRUN_IMAGE,
    ...(await powerless('liar')),
  };
  const liar = await tenant.applyChart('liar', claim);
  await liar.reaches('JobRunning');
  // That Job never ends, and the real chart does not wait for it.
  const real = await prod.installChart(
    'shop',
    holding(workload('Deployment', 'private-name', { spec: { replicas: 0 } })),
  );

  const [pod] = await liar.labelled('pods');
  const message = JSON.stringify({
    protocol: PROTOCOL,
    kind: 'Applied',
    owned: true,
    deployed: { revision: 1, chartVersion: '1.0.0' },
  });
  await reportOnPod(pod, 'Succeeded', { terminated: { exitCode: 0, message, finishedAt: new Date() } });
  await liar.until('have read the report', ({ history }) => history?.[0].result === 'Succeeded');
  await real.apply({ set: { again: true } });
  await real.ready();

  const status = await liar.until('have been looked at', (each) => each.status !== 'Running');
  expect(condition(status, 'Ready').status).toBe('False');
  expect(condition(status, 'Healthy')).toBeUndefined();
  expect(JSON.stringify(status)).not.toMatch(new RegExp(`private-name|HelmChart ${prod.name}`));
  expect(await real.revisions()).toEqual(['superseded', 'deployed']);
});
