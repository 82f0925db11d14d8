import { beforeAll } from '@jest/globals';
import { cleanUp } from './cleanup.js';
import { Controller } from './controller.js';
import { Namespace, unique } from './namespace.js';

/** The values for tests that change a release by hand, and then say when it is checked. */
export const NO_EARLY_CHECKS = { workloads: { watch: false } };

/** A namespace that exists while this file's tests run. */
export function useNamespace(prefix: string, labels: Record<string, string> = {}) {
  const namespace = new Namespace(unique(`e2e-${prefix}`));
  beforeAll(() => namespace.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name, labels } }));
  cleanUp(() => namespace.discard());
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
