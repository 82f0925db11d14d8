import { cleanUp } from './cleanup.js';
import { ControllerChild } from './controller-child.js';

/**
 * Runs the controller outside the cluster, against the current kubeconfig and on the Node that runs the tests.
 * Its Lease is in the first namespace that it watches, so it stands by if another controller leads there.
 */
export function startController(bin: string, args: string[], env: Record<string, string> = {}) {
  const controller = new ControllerChild(bin, args, env);
  cleanUp(() => controller.signal('SIGKILL'));
  return controller;
}
