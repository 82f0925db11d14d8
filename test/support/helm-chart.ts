import type { KubernetesObject, V1Condition } from '@kubernetes/client-node';

// Written out here, not imported from src/, so that the suite knows only what a user can know.

export type Spec = Record<string, unknown>;

export interface Status {
  observedGeneration: number;
  conditions: V1Condition[];
  status: string;
  jobName?: string;
  release?: { name: string; namespace: string; revision?: number; chartVersion?: string; appVersion?: string };
  failures?: number;
  nextRetryAt?: string;
  history?: Record<string, unknown>[];
}

export interface HelmChart extends KubernetesObject {
  spec: Spec;
  status?: Status;
}

export const CHART_LABEL = 'helm.kubedex.com/chart';
export const RUN_ANNOTATION = 'helm.kubedex.com/run';

export const helmChart = (name: string, spec: Spec) => ({
  apiVersion: 'helm.kubedex.com/v1',
  kind: 'HelmChart',
  metadata: { name },
  spec,
});

export const condition = (status: Status, type: string) => status.conditions?.find((each) => each.type === type);

/** The types of the conditions that are True, but for Healthy, which comes and goes with the pods. */
export const trueConditions = (status: Status) =>
  status.conditions
    .filter((each) => each.status === 'True' && each.type !== 'Healthy')
    .map((each) => each.type)
    .sort();
