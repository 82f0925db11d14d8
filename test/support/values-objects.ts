/** The objects that a HelmChart takes values from. A text alone is the entry `values.yaml`. */
import type { Spec } from './helm-chart.js';
import { configMap } from './verbatim.js';

type Entries = string | Record<string, string>;

const entries = (given: Entries) => (typeof given === 'string' ? { 'values.yaml': given } : given);

export const valuesSecret = (name: string, given: Entries) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: Object.fromEntries(Object.entries(entries(given)).map(([key, text]) => [key, btoa(text)])),
});

export const valuesConfigMap = (name: string, given: Entries) => configMap(name, entries(given));

export const helmChartConfig = (name: string, spec: Spec) => ({
  apiVersion: 'helm.kubedex.com/v1',
  kind: 'HelmChartConfig',
  metadata: { name },
  spec,
});

/** Several objects, for one kubectl process. */
export const together = (...items: object[]) => ({ apiVersion: 'v1', kind: 'List', items });
