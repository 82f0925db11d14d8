/** Restores a HelmChart with its status, as a backup tool does while the controller is down. */
import { beforeAll } from '@jest/globals';
import type { Chart } from './chart.js';
import { cleanUp } from './cleanup.js';
import { Controller } from './controller.js';
import { helmChart } from './helm-chart.js';
import type { Namespace } from './namespace.js';

const LABEL = 'example.test/restoring';

/** A selector gives the Lease another name. With one replica, there is no need to ask who leads. */
class SelectiveController extends Controller {
  override async pod() {
    return (await this.pods())[0];
  }
}

/** A controller that does not see a restored HelmChart until its status is back, and works on the others meanwhile. */
export function useControllerBlindToRestores(namespace: Namespace) {
  const controller = new SelectiveController(namespace, { chartSelector: `!${LABEL}` });
  beforeAll(() => controller.install());
  cleanUp(() => controller.uninstall());
}

export async function backUp({ namespace, name, spec }: Chart) {
  const { metadata, status } = await namespace.get('helmchart', name);
  // Otherwise the new object's generation would differ from the status's, which is cause enough to look again.
  if (metadata.generation !== 1) throw new Error(`${name} has been edited`);

  return {
    status,
    async restore() {
      await namespace.apply({ ...helmChart(name, spec), metadata: { name, labels: { [LABEL]: 'yes' } } });
      const patch = `--patch=${JSON.stringify({ status })}`;
      await namespace.kubectl('patch', `helmchart/${name}`, '--subresource=status', '--type=merge', patch);
      // This removes the label.
      return namespace.applyChart(name, spec);
    },
  };
}
