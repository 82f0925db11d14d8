import { expect } from '@jest/globals';
import type { Chart } from './chart.js';
import { run } from './command.js';
import { inCheckout } from './environment.js';
import type { Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { KUBECTL_TIMEOUT } from './wait.js';

/** Values with which `echo` renders a ConfigMap that the API server refuses, so that Helm records a failed revision. */
export const REFUSED_VALUES = '"not a key": 1';

/** Installs or upgrades a fixture as a person would. */
export function helmByHand(namespace: Namespace, release: string, { chart = 'echo', values = '', helm = 'helm' } = {}) {
  const args = ['upgrade', '--install', release, inCheckout(`test/fixtures/charts/${chart}`), '--values=-'];
  return run(helm, [...args, `--namespace=${namespace.name}`], { input: values });
}

/** The status of each revision, oldest first. Empty if there is no such release. */
export async function revisionsOf(namespace: Namespace, release: string) {
  const secrets = await namespace.list('secrets', `--selector=owner=helm,name=${release}`);
  return secrets.map(({ metadata }) => metadata.labels.status);
}

/** Checks that an `echo` release is as its first install left it. */
export async function expectUntouched(namespace: Namespace, release: string) {
  expect(await revisionsOf(namespace, release)).toEqual(['deployed']);
  expect((await namespace.get('configmap', release)).metadata.deletionTimestamp).toBeUndefined();
}

export async function expectUninstalled(namespace: Namespace, release: string) {
  expect(await revisionsOf(namespace, release)).toEqual([]);
  await expect(namespace.get('configmap', release)).rejects.toThrow('NotFound');
}

/** Returns while the finalizer still holds. */
export function startDeleting({ namespace, name }: Chart) {
  return namespace.kubectl('delete', `helmchart/${name}`, '--wait=false');
}

/** Edits a HelmChart that is being deleted, which `kubectl apply` could create anew. */
export function patchSpec({ namespace, name }: Chart, spec: Spec) {
  return namespace.patch(`helmchart/${name}`, { spec });
}

export function gone({ namespace, name }: Chart) {
  return namespace.kubectl('wait', '--for=delete', `helmchart/${name}`, KUBECTL_TIMEOUT);
}
