import { expect, test } from '@jest/globals';
import { startGate } from './support/gate.js';
import { RUN_ANNOTATION, trueConditions } from './support/helm-chart.js';
import { startRepository } from './support/repository.js';
import { useSandbox } from './support/sandbox.js';
import { eventually } from './support/wait.js';

const { namespace } = useSandbox('upgrade');

test.concurrent('a change of set, repo or chart alone is one upgrade each, and the last three Jobs stay', async () => {
  const mirror = await startRepository();
  await mirror.publish('0.1.0');
  const chart = await namespace.installChart('edited', { valuesContent: 'replicas: 0' });
  const { repo } = chart.spec;

  for (const [index, change] of [
    { repo: mirror.url },
    { set: { size: 'large' } },
    { repo },
    { chart: 'hello' },
  ].entries()) {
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
    expect(await chart.labelled('configmaps')).toHaveLength(3);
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
