import { beforeAll } from '@jest/globals';
import { cleanUp } from '../../support/cleanup.js';
import { unique } from '../../support/namespace.js';
import type { LocalController, Settings } from './local-controller.js';
import { LocalNamespace } from './local-namespace.js';

/** The settings for tests that change a release by hand, and then say when it is checked. */
export const NO_EARLY_CHECKS: Settings = { watchWorkloads: false };

/** A namespace that exists while this file's tests run. */
export function useNamespace(prefix: string) {
  const namespace = new LocalNamespace(unique(`runner-${prefix}`));
  beforeAll(() => namespace.create());
  cleanUp(() => namespace.discard());
  return namespace;
}

/** A controller that watches these namespaces while this file's tests run. The first is its own. */
export function useController(namespaces: LocalNamespace[], settings: Settings = {}) {
  // The class comes from jest-environment.js.
  const controller: LocalController = new globalThis.LocalController(
    namespaces.map(({ name }) => name),
    settings,
  );
  for (const namespace of namespaces) namespace.controller = controller;
  beforeAll(() => controller.start());
  cleanUp(() => controller.stop());
  return controller;
}

/** What most files need: a namespace, and a controller that watches only it and runs its Jobs in this process. */
export function useRunner(prefix: string, settings: Settings = {}) {
  const namespace = useNamespace(prefix);
  return { namespace, controller: useController([namespace], settings) };
}
