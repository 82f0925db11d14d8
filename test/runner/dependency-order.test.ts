import { expect, test } from '@jest/globals';
import { helmChart } from '../support/helm-chart.js';
import { inline } from '../support/own-chart.js';
import { together, valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('order');

/** Its ConfigMap has the value `edition`, and the one that was live in the database when it was rendered. */
const source = await inline({
  'templates/map.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data:
  edition: {{ .Values.edition }}
  database: {{ lookup "v1" "ConfigMap" .Release.Namespace .Values.database | dig "data" "edition" "none" }}`,
});

/** The app's name sorts first, so that no order of names can put the database ahead. */
async function installPair(prefix, spec) {
  const common = { ...source, values: { database: `${prefix}-db` }, ...spec };
  const db = await namespace.applyChart(`${prefix}-db`, common);
  const app = await namespace.installChart(`${prefix}-app`, { ...common, dependsOn: [{ name: db.name }] });
  return { app, db };
}

async function expectDatabaseFirst(app, revision, edition) {
  await app.until(`deploy revision ${revision}`, ({ release }) => release.revision === revision);
  expect((await namespace.get('configmap', app.name)).data).toEqual({ edition, database: edition });
}

test.concurrent('when a Secret that both use is rotated, the dependency is upgraded first', async () => {
  const rotate = (edition) => namespace.apply(valuesSecret('shared', `edition: ${edition}`));
  await rotate('first');
  const { app } = await installPair('rotated', { valuesSecrets: [{ name: 'shared', keys: ['values.yaml'] }] });

  for (const [index, edition] of ['second', 'third'].entries()) {
    await rotate(edition);
    await expectDatabaseFirst(app, index + 2, edition);
  }
});

test.concurrent('the last of a chain waits for the first, although those between have nothing to do', async () => {
  const rotate = (edition) => namespace.apply(valuesSecret('ends', `edition: ${edition}`));
  await rotate('first');
  const ends = { ...source, values: { database: 'chain-0' }, valuesSecrets: [{ name: 'ends' }] };
  const chain = [];
  for (const [index, spec] of [ends, {}, {}, ends].entries())
    chain.push(
      await namespace.installChart(`chain-${index}`, {
        ...spec,
        dependsOn: chain.slice(-1).map(({ name }) => ({ name })),
      }),
    );

  await chain[0].annotate('helm.kubedex.com/hold', 'frozen');
  await rotate('second');
  expect((await chain[3].reaches('DependencyNotReady')).message).toContain('chain-0');

  await chain[0].annotate('helm.kubedex.com/hold', null);
  await expectDatabaseFirst(chain[3], 2, 'second');
});

test.concurrent(
  'when one apply edits the dependent and then its dependency, the dependency is upgraded first',
  async () => {
    const { app, db } = await installPair('applied', { set: { edition: 'first' } });
    const edited = ({ name, spec }) => helmChart(name, { ...spec, set: { edition: 'second' } });

    await namespace.apply(together(edited(app), edited(db)));

    await expectDatabaseFirst(app, 2, 'second');
  },
);
