import { expect, test } from '@jest/globals';
import { inCheckout } from '../support/environment.js';
import { CHART_LABEL, trueConditions } from '../support/helm-chart.js';
import { expectUninstalled, expectUntouched, gone, startDeleting } from '../support/releases.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { useController, useNamespace } from './support/harness.js';

const namespace = useNamespace('depends');
const stack = useNamespace('stack');
const doomed = useNamespace('doomed');
useController([namespace, stack, doomed]);

const on = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

test.concurrent(
  'examples/stack.yaml comes up in order from one apply, and one delete takes it down in reverse',
  async () => {
    const filename = `--filename=${inCheckout('examples/stack.yaml')}`;
    const { jobs } = stack;
    // One at a time, since a single timeout would have to cover all three steps.
    const waitFor = async (what: string, names: string[]) => {
      for (const name of names) await stack.kubectl('wait', `--for=${what}`, `helmchart/${name}`, KUBECTL_TIMEOUT);
    };
    await stack.kubectl('apply', filename);
    await waitFor('condition=Ready', ['database', 'backend', 'frontend']);
    expect((await stack.list('deployments')).map(({ status }) => status.readyReplicas)).toEqual([1, 1, 1]);

    await stack.kubectl('delete', filename, '--wait=false');
    await waitFor('delete', ['frontend', 'backend', 'database']);

    // One Job for each step, so none failed and was retried.
    const steps = jobs.seen.map(
      ({ metadata, spec }) => `${spec.template.spec.containers[0].args[0]} ${metadata.labels[CHART_LABEL]}`,
    );
    expect(steps).toEqual([
      ...['upgrade database', 'upgrade backend', 'upgrade frontend'],
      ...['uninstall frontend', 'uninstall backend', 'uninstall database'],
    ]);
    expect(await stack.list('secrets', '--selector=owner=helm')).toEqual([]);
  },
);

test.concurrent(
  'a chart names a dependency that is missing or has failed, and runs no Job until it is Ready',
  async () => {
    const chart = await namespace.applyChart('early', on('late'));
    expect((await chart.reaches('DependencyMissing')).message).toContain(`no HelmChart ${namespace.name}/late`);

    const late = await namespace.applyChart('late', { valuesContent: 'a: b: c' });
    await late.reaches('InvalidValues');
    expect((await chart.reaches('DependencyNotReady')).message).toContain(`${namespace.name}/late`);
    expect(await chart.jobs()).toEqual([]);

    await late.apply({ valuesContent: undefined });
    await chart.ready();
  },
);

test.concurrent('a cycle is named on each of its charts, and runs no Job', async () => {
  const charts = [];
  for (const [name, next] of ['ab', 'bc', 'ca']) charts.push(await namespace.applyChart(name, on(next)));

  const [status] = await Promise.all(charts.map((chart) => chart.reaches('DependencyCycle')));

  expect(status.message).toContain([...'abca'].map((name) => `${namespace.name}/${name}`).join(' -> '));
  expect(trueConditions(status)).toContain('Stalled');
  for (const chart of charts) expect(await chart.jobs()).toEqual([]);
});

test.concurrent('a release stays while a dependent exists, and a cycle goes once all of it is deleted', async () => {
  const hen = await namespace.applyChart('hen');
  const egg = await namespace.installChart('egg', on('hen'));
  await hen.apply(on('egg'));
  expect((await hen.ready()).message).toContain('has a cycle');

  await startDeleting(hen);
  expect((await hen.reaches('DependentsExist')).message).toContain(`${namespace.name}/egg`);
  await expectUntouched(namespace, 'hen');

  await egg.delete();
  await gone(hen);
  await Promise.all(['hen', 'egg'].map((release) => expectUninstalled(namespace, release)));
});

test.concurrent('a terminating namespace is not held by a dependent elsewhere, and holds no dependency', async () => {
  const base = await namespace.applyChart('base');
  const middle = await doomed.installChart('middle', { dependsOn: [{ name: 'base', namespace: namespace.name }] });
  await namespace.installChart('top', { dependsOn: [{ name: 'middle', namespace: doomed.name }] });
  await startDeleting(base);
  await base.reaches('DependentsExist');

  await doomed.kubectl('delete', 'namespace', doomed.name, '--wait=false');

  await Promise.all([gone(middle), gone(base)]);
  await expectUninstalled(namespace, 'base');
  await expectUntouched(namespace, 'top');
});
