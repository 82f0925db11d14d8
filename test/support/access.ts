import { expect } from '@jest/globals';
import { base64 } from './chart-server.js';
import type { Chart } from './chart.js';
import type { Controller } from './controller.js';
import { CHART_LABEL, type Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';

/** Applies a Secret, and returns the reference that a spec takes. */
export async function applySecret(namespace: Namespace, name: string, stringData: object) {
  await namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
  return { name };
}

/** Applies a HelmChart that is never retried, so that a failure costs one Job and ends the wait. */
export const applyOnce = (namespace: Namespace, name: string, spec: Spec) =>
  namespace.applyChart(name, { backOffLimit: 0, ...spec });

/** Waits for the chart's Job to end, and fails at once with the status's message unless it deployed. */
export async function deployed(chart: Chart) {
  const status = await chart.until('end', ({ status }) => ['Succeeded', 'Failed'].includes(status));
  const { reason, message } = status.conditions.find(({ type }) => type === 'Ready');
  if (reason !== 'Deployed') throw new Error(`${chart.name} is ${reason}: ${message}`);
  return status.release;
}

/** Looks for the markers, plain and in base64, in all that someone who cannot read Secrets or the spec can see. */
export async function expectNoTrace(chart: Chart, controller: Pick<Controller, 'logs'>, ...markers: string[]) {
  const { namespace, name } = chart;
  const [objects, events, { status }, jobLogs, controllerLog] = await Promise.all([
    chart.labelled('jobs,pods,configmaps'),
    namespace.list('events'),
    namespace.get('helmchart', name),
    namespace.podLogs(`${CHART_LABEL}=${name}`),
    controller.logs(),
  ]);
  expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Job', 'Pod']));
  expect(jobLogs).not.toBe('');
  const visible = JSON.stringify({ objects, events, status, jobLogs, controllerLog });
  for (const form of markers.flatMap((marker) => [marker, base64(marker)])) expect(visible).not.toContain(form);
}
