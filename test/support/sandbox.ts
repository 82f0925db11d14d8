import { beforeAll } from '@jest/globals';
import { api, unlessMissing } from './api.js';
import { cleanUp } from './cleanup.js';
import { Controller } from './controller.js';
import { kindNamed, pathOf } from './kinds.js';
import { Namespace, unique } from './namespace.js';

/** The values for tests that change a release by hand, and then say when it is checked. */
export const NO_EARLY_CHECKS = { workloads: { watch: false } };

/** A namespace that exists while this file's tests run. */
export function useNamespace(prefix: string, labels: Record<string, string> = {}) {
  const namespace = new Namespace(unique(`e2e-${prefix}`));
  beforeAll(() => namespace.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name, labels } }));
  cleanUp(() => discard(namespace));
  return namespace;
}

/** A controller that its own chart installs into `namespace`, with these values, while this file's tests run. */
export function useController(namespace: Namespace, values: object = {}) {
  const controller = new Controller(namespace, values);
  beforeAll(() => controller.install());
  cleanUp(() => controller.uninstall());
  return controller;
}

/** What most files need: a namespace, and a controller that watches only it. */
export function useSandbox(prefix: string, values: object = {}) {
  const namespace = useNamespace(prefix);
  return { namespace, controller: useController(namespace, values) };
}

async function discard(namespace: Namespace) {
  namespace.stopWatching();
  // Deleted first, since no controller can put a finalizer back on an object that is being deleted.
  await api(`/api/v1/namespaces/${namespace.name}`, { method: 'DELETE' }).catch(unlessMissing);
  await api(pathOf(kindNamed('helmchart'), namespace.name), { method: 'DELETE' });
  // The releases go with the namespace, which is far cheaper than a Job for each.
  for (const { metadata } of await namespace.list('helmcharts')) {
    // A controller that is still running may have let go first.
    await namespace.patch(`helmchart/${metadata.name}`, { metadata: { finalizers: null } }).catch(unlessMissing);
  }
}
