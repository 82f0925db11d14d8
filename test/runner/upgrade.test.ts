import { expect, test } from '@jest/globals';
import { FIXTURE_REPO } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { RUN_ANNOTATION, trueConditions } from '../support/helm-chart.js';
import { startRepository } from '../support/repository.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('upgrade');

test.concurrent('each lone change of values or source is one upgrade, and only the last three Jobs stay', async () => {
  const mirror = await startRepository();
  await mirror.publish('0.1.0');
  const chart = await namespace.installChart('edited', { repo: mirror.url, valuesContent: 'replicas: 1' });

  const changes = [{ valuesContent: 'replicas: 0' }, { set: { a: 1 } }, { repo: FIXTURE_REPO }, { chart: 'hello' }];
  for (const [index, change] of changes.entries()) {
    await chart.apply(change);
    expect((await chart.ready()).release.revision).toBe(index + 2);
  }

  const { history } = await chart.settled();
  const jobNames = (await chart.jobs()).map(({ metadata }) => metadata.name);
  expect(jobNames).toHaveLength(5);
  expect(history.slice(0, 2)).toMatchObject([{ jobName: jobNames[4] }, { jobName: jobNames[3] }]);
  await eventually(async () => {
    const kept = (await chart.labelled('jobs')).map(({ metadata }) => metadata.name);
    expect(kept.sort()).toEqual(jobNames.slice(-3).sort());
    expect(await chart.labelled('pods')).toHaveLength(3);
    expect(await chart.labelled('configmaps')).toMatchObject([{ data: { 'values.yaml': 'replicas: 0' } }]);
  });
});

test.concurrent('edits during a slow hook let Helm finish, and then one Job applies the last of them', async () => {
  const gate = await startGate();
  const chart = await namespace.applyChart('busy', gate.spec);
  await gate.reached();

  for (const edit of [1, 2, 3]) {
    await chart.apply({ set: { edit } });
    const status = await chart.reaches('JobRunning');
    expect(status.status).toBe('Running');
    expect(trueConditions(status)).toEqual(['Reconciling']);
  }
  gate.open();
  await chart.ready();

  expect(await chart.values()).toEqual({ edit: 3 });
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
  expect(await chart.jobs()).toHaveLength(2);
});

test.concurrent('each new value of the run annotation forces one run', async () => {
  const chart = await namespace.installChart('forced');

  for (const revision of [2, 3]) {
    await chart.annotate(RUN_ANNOTATION, `take-${revision}`);
    await chart.until(`deploy revision ${revision}`, (status) => status.release.revision === revision);
  }

  await chart.settled();
  expect(await chart.jobs()).toHaveLength(3);
});
