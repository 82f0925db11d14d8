import { randomBytes } from 'node:crypto';
import { expect } from '@jest/globals';
import type { Chart } from './chart.js';
import type { Controller } from './controller.js';
import { IMAGES } from './environment.js';
import { CHART_LABEL, type Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { valuesSecret } from './values-objects.js';

/** Whole groups of three bytes, so that its base64 is the same after "admin:". */
export const newPassword = () => randomBytes(18).toString('hex');

/** All that the controller wrote, and unless the image is plain Helm, all that its Jobs did. */
export async function expectNowhere(chart: Chart, controller: Pick<Controller, 'logs'>, secret: string) {
  const { namespace } = chart;
  const hasRunner = !chart.spec.jobImage;
  const places = await Promise.all([
    chart.labelled(`jobs,configmaps${hasRunner ? ',pods' : ''}`),
    namespace.list('helmcharts,events'),
    hasRunner ? namespace.podLogs(`${CHART_LABEL}=${chart.name}`) : '',
    controller.logs(),
  ]);
  // Its end, so that one that was cut short is found too.
  for (const marker of [secret.slice(-12), btoa(secret).slice(-16)])
    expect(JSON.stringify(places)).not.toContain(marker);
}

/** Applies the `leaky` fixture, which prints a new password from a Secret at the step that `leak` names. */
export async function applyLeaky(namespace: Namespace, name: string, leak: string, spec: Spec = {}) {
  const password = newPassword();
  await namespace.apply(valuesSecret(name, `password: "${password}"\nlogLevel: error`));
  const chart = await namespace.applyChart(name, {
    chart: 'leaky',
    values: { leak, image: IMAGES.job },
    valuesSecrets: [{ name }],
    backOffLimit: 0,
    ...spec,
  });
  return { chart, password };
}

export const RENDER_ERROR = 'bad password [redacted], or [redacted], or YWRtaW46[redacted]';
