import { existsSync } from 'node:fs';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { cleanUp } from '../../support/cleanup.js';
import { kubectl, run } from '../../support/command.js';
import { crdsArePublished } from '../../support/crds.js';
import { inCheckout } from '../../support/environment.js';
import { loadReleased, RELEASED_BUILD_TIMEOUT_MS, RELEASED_FORMATS } from '../../support/released.js';
import { useNamespace } from '../../support/sandbox.js';
import { scratchDirectory } from '../../support/scratch.js';
import { eventually } from '../../support/wait.js';

const CHART = inCheckout('charts/helm-controller');
const CRDS = `--filename=${inCheckout('crds')}`;
const namespace = useNamespace('crd-upgrade');

cleanUp(async () => {
  await run(inCheckout('test/cluster/steps/deploy'), []);
  await kubectl(['annotate', CRDS, 'meta.helm.sh/release-name-', 'meta.helm.sh/release-namespace-']);
  await kubectl(['label', CRDS, 'app.kubernetes.io/managed-by-']);
});

async function chartWithout(field: string) {
  const chart = scratchDirectory();
  await cp(CHART, chart, { recursive: true });
  const file = join(chart, 'files/crds/helmcharts.yaml');
  const crd = parse(await readFile(file, 'utf8'));
  Reflect.deleteProperty(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties, field);
  await writeFile(file, stringify(crd, { version: '1.1' }));
  return chart;
}

/** Takes over the CRDs from deploy/, and nothing else. */
function install(chart: string) {
  const values = '--set=replicas=0,runner.create=false,rbac.userRoles=false,deletionProtection.policy=false';
  const hasApproverPolicy = existsSync(join(chart, 'templates/approver.yaml'));
  const flag = hasApproverPolicy ? `${values},verifyApprover=false` : values;
  return namespace.helm('upgrade', '--install', 'owner', chart, flag, '--take-ownership', '--force-conflicts');
}

test.each(RELEASED_FORMATS)(
  'upgrading the chart from format %i gives the CRDs their present fields, and keeps the HelmCharts',
  async (format) => {
    const released = await loadReleased(format);
    await install(released.inTree('charts/helm-controller'));
    await crdsArePublished(released.tree);
    const { name } = await namespace.applyChart(`format-${format}`, { set: { colour: 'red' } });
    const { metadata, spec } = await namespace.get('helmchart', name);

    await install(CHART);

    await crdsArePublished(inCheckout('.'));
    expect(await namespace.get('helmchart', name)).toMatchObject({ metadata: { uid: metadata.uid }, spec });
  },
  RELEASED_BUILD_TIMEOUT_MS,
);

test('upgrading the chart upgrades the CRDs, and uninstalling it keeps them and the HelmCharts', async () => {
  const useNewField = (name: string) => namespace.applyChart(name, { maxHistory: 3 });

  await install(await chartWithout('maxHistory'));
  let tries = 0;
  await eventually(() => expect(useNewField(`early-${tries++}`)).rejects.toThrow('unknown field "spec.maxHistory"'));

  await install(CHART);
  await eventually(() => useNewField('kept'));

  await namespace.helm('uninstall', 'owner');
  const { items } = JSON.parse(await kubectl(['get', CRDS, '--output=json']));
  expect(items.map(({ metadata }) => metadata.deletionTimestamp)).toEqual([undefined, undefined]);
  expect((await namespace.get('helmchart', 'kept')).spec.maxHistory).toBe(3);
});
