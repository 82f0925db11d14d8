/** Restores a HelmChart with its status, as a backup tool does while the controller is down. */
import type { Chart } from '../../support/chart.js';
import { helmChart } from '../../support/helm-chart.js';

const LABEL = 'example.test/restoring';

/** For a controller that does not see a restored HelmChart until its status is back, and works on the others meanwhile. */
export const BLIND_TO_RESTORES = { chartSelector: `!${LABEL}` };

export async function backUp({ namespace, name, spec }: Chart) {
  const { metadata, status } = await namespace.get('helmchart', name);
  // Otherwise the new object's generation would differ from the status's, which is cause enough to look again.
  if (metadata.generation !== 1) throw new Error(`${name} has been edited`);

  return {
    status,
    async restore() {
      await namespace.apply({ ...helmChart(name, spec), metadata: { name, labels: { [LABEL]: 'yes' } } });
      await namespace.patch(`helmchart/${name}`, { status }, '--subresource=status');
      // This removes the label.
      return namespace.applyChart(name, spec);
    },
  };
}
