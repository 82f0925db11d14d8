/** An aggregated API that is down keeps every namespace from being deleted. */
import { expect, test } from '@jest/globals';
import { useSandbox } from '../../support/sandbox.js';
import { holding } from '../../support/verbatim.js';
import { defineWidgets } from '../../support/widgets.js';

const { namespace } = useSandbox('aggregated');

test('an API that is down is not taken to be removed, and the upgrade goes on once it is back', async () => {
  const { widget } = await defineWidgets(namespace, 'served');
  const [group] = widget('v1').apiVersion.split('/');
  const chart = await namespace.installChart('served', holding(widget('v1')));

  // Without its label, Kubernetes no longer points the APIService back to the CRD.
  const apiService = `apiservice/v1.${group}`;
  const labels = { 'kube-aggregator.kubernetes.io/automanaged': null };
  await namespace.patch(apiService, {
    metadata: { labels },
    spec: { service: { namespace: namespace.name, name: 'none' } },
  });
  try {
    await namespace.kubectl('wait', '--for=condition=Available=False', apiService);
    await chart.apply(holding(widget('v1', { spec: { a: 1 } })));
    expect((await chart.reaches('APIUnavailable')).message).toContain(group);
  } finally {
    await namespace.kubectl('delete', apiService);
  }

  await chart.ready();
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
});
