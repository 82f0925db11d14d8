import { expect } from '@jest/globals';
import { trueConditions, type Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';

/**
 * Installs a chart with a running pod, reads the Job's log, upgrades and uninstalls, all with plain kubectl.
 * Returns the status after the upgrade.
 */
export async function doMainJob(namespace: Namespace, name: string, spec: Spec = {}) {
  const expectServing = async (message: string) => {
    const deployment = await namespace.get('deployment', name);
    expect(deployment.spec.template.spec.containers[0].env).toEqual([{ name: 'MESSAGE', value: message }]);
    expect(deployment.status).toMatchObject({ updatedReplicas: 1, availableReplicas: expect.any(Number) });
  };

  const chart = await namespace.applyChart(name, { chart: 'hello', valuesContent: 'message: first', ...spec });
  await chart.kubectlWait('Ready');
  await expectServing('first');

  const { jobName } = await chart.ready();
  expect(await namespace.kubectl('logs', `job/${jobName}`)).toContain('STATUS: deployed');

  await chart.apply({ set: { message: 'second' } });
  await chart.kubectlWait('Ready');
  await expectServing('second');
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);

  const upgraded = await chart.ready();
  expect(upgraded).toMatchObject({ status: 'Succeeded', release: { name, namespace: namespace.name } });
  expect(trueConditions(upgraded)).toEqual(['Ready']);

  await chart.delete();
  await expect(chart.revisions()).rejects.toThrow('release: not found');
  await expect(namespace.get('deployment', name)).rejects.toThrow('NotFound');
  return upgraded;
}
