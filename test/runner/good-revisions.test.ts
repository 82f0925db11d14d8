import { expect, test } from '@jest/globals';
import { failingHook, failingPodHook } from '../support/annotated.js';
import { annotate, checkAndFollow, edit, makeCheckDue, rests, rollBack, warning } from '../support/attempts.js';
import { RUN_ANNOTATION } from '../support/helm-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding, refused } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('good');

const ROLLING_BACK = { failurePolicy: 'rollback', test: true, wait: false };

const results = ({ history }) => history.map(({ result }) => result);
const stateOf = async (name) => (await namespace.get('configmap', name)).data.state;

async function revisionNumbers(release) {
  return JSON.parse(await namespace.helm('history', release, '--output=json')).map(({ revision }) => revision);
}

test.concurrent('a rollback passes over a failed revision that Helm has marked superseded', async () => {
  const state = (state) => configMap('over', { state });
  const chart = await namespace.installChart('over', { ...ROLLING_BACK, ...holding(state('good'), claim('over')) });
  const data = await remember(namespace, 'pvc/over');
  // The rollback fails on this.
  await namespace.kubectl('patch', 'configmap/over', '--patch={"immutable":true,"data":{"state":"sealed"}}');
  await edit(chart, holding(state('failed'), claim('over'), failingPodHook('pre-upgrade', 'over')));
  expect((await chart.revisions()).slice(1)).toEqual(['superseded', 'failed']);
  await namespace.kubectl('delete', 'configmap/over');

  const status = await edit(chart, holding(state('untested'), claim('over'), failingHook('test', 'over')));

  await data.expectKept();
  expect(await stateOf('over')).toBe('good');
  expect(status).toMatchObject({ reason: 'TestFailed', message: expect.stringContaining('Rolled back to revision 1') });
});

test.concurrent('a release whose every test has failed is not rolled back', async () => {
  const failing = (state) => holding(configMap('never', { state }), failingHook('test', 'never'));
  const chart = await namespace.applyChart('never', { ...ROLLING_BACK, ...failing('first'), backOffLimit: 0 });
  expect((await rests(chart)).reason).toBe('TestFailed');

  expect((await edit(chart, failing('second'))).reason).toBe('TestFailed');

  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
  expect(await stateOf('never')).toBe('second');
});

test.concurrent("a rollback by policy leaves the failed revision's new claim, and a later spec adopts it", async () => {
  const state = (state) => configMap('left', { state });
  const chart = await namespace.installChart('left', { ...ROLLING_BACK, ...holding(state('good')) });

  await edit(chart, holding(state('bad'), claim('left-data'), configMap('left-extra'), failingHook('test', 'left')));

  expect(await stateOf('left')).toBe('good');
  await expect(namespace.get('configmap', 'left-extra')).rejects.toThrow('NotFound');
  const data = await remember(namespace, 'pvc/left-data');
  await warning(chart, 'ObjectKept', 'left-data');

  expect((await edit(chart, holding(state('fixed'), claim('left-data')))).reason).toBe('Deployed');
  await data.expectKept();
  // Nothing that protected the claim is left on it, or no later change could delete it.
  const { annotations } = (await namespace.get('pvc', 'left-data')).metadata;
  expect(Object.keys(annotations)).not.toContain('helm.sh/resource-policy');
});

/** A chart that follows `1.x` and is at 1.0.0. The next check finds 1.1.0, whose test fails. */
async function followingToFailure(name, spec) {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim(name));
  const chart = await namespace.installChart(name, { ...repository.followed, test: true, ...spec });
  await repository.publish('1.1.0', claim(name), failingHook('test', name));
  return chart;
}

test.concurrent('when a followed version fails its test, only the test is retried', async () => {
  const chart = await followingToFailure('retested', { maxHistory: 2, backOffLimit: 1 });

  const status = await checkAndFollow(chart);

  expect(results(status)).toEqual(['TestFailed', 'TestFailed', 'Succeeded']);
  expect(await revisionNumbers('retested')).toEqual([1, 2]);
});

test.concurrent('when a followed version fails its test, reinstall acts only once, and leaves the claim', async () => {
  const chart = await followingToFailure('once', { failurePolicy: 'reinstall', backOffLimit: 1 });
  const data = await remember(namespace, 'pvc/once');
  await makeCheckDue(chart);
  await chart.reaches('TestFailed');
  const reinstalled = await remember(namespace, 'secret/sh.helm.release.v1.once.v1');

  const status = await rests(chart);

  expect(results(status)).toEqual(['TestFailed', 'TestFailed', 'Succeeded']);
  await data.expectKept();
  expect(await revisionNumbers('once')).toEqual([1]);
  await reinstalled.expectKept();
  await warning(chart, 'ObjectKept', 'PersistentVolumeClaim');
});

test.concurrent('failing upgrades keep the last good revision, though a later one is deployed', async () => {
  const spec = { ...holding(configMap('pruned')), test: true, maxHistory: 3, backOffLimit: 0 };
  const chart = await namespace.installChart('pruned', spec);
  expect((await edit(chart, holding(configMap('pruned'), failingHook('test', 'pruned')))).reason).toBe('TestFailed');

  const status = await edit(chart, { ...holding(configMap('pruned'), refused('pruned')), backOffLimit: 1 });

  expect(status).toMatchObject({ reason: 'HelmFailed', failures: 2 });
  expect(await revisionNumbers('pruned')).toEqual(expect.arrayContaining([1, 2, 4]));
});

test.concurrent('a range that is changed back leaves the version that failed its test', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  await repository.publish('2.0.0', failingHook('test', 'reverted'));
  const chart = await namespace.installChart('reverted', { ...repository.range, test: true, backOffLimit: 0 });
  expect((await edit(chart, { version: '2.x' })).reason).toBe('TestFailed');

  const status = await edit(chart, { version: '1.x' });

  expect(await live(chart)).toMatchObject({ version: '1.0.0' });
  expect(status).toMatchObject({ reason: 'Deployed', release: { chartVersion: '1.0.0' } });
});

test.concurrent('a requested rollback leaves a claim, and a value edit then keeps its version', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('undone', repository.range);
  await repository.publish('1.1.0', claim('undone-data'));
  await annotate(chart, RUN_ANNOTATION, 'latest');
  const data = await remember(namespace, 'pvc/undone-data');
  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');

  await edit(chart, { set: { colour: 'red' } });

  expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'red' });
  await data.expectKept();
  await warning(chart, 'ObjectKept', 'undone-data');
});

test.concurrent('a rollback whose hook fails leaves no lock, so the next edit goes through at once', async () => {
  const state = (state) => holding(configMap('hooked', { state }), failingHook('pre-rollback', 'hooked'));
  const chart = await namespace.installChart('hooked', state('first'));

  expect((await rollBack(chart, 1)).message).toContain('not a key');
  expect(await chart.revisions()).toEqual(['deployed', 'failed']);

  expect((await edit(chart, state('second'))).reason).toBe('Deployed');
  expect(await stateOf('hooked')).toBe('second');
});

test.concurrent('a rollback to a revision from before the range pins the range there', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  await repository.publish('1.1.0');
  const chart = await namespace.installChart('before', { ...repository.range, version: '1.0.0' });
  await edit(chart, { version: '1.x' });
  await rollBack(chart, 1);

  await edit(chart, { set: { colour: 'red' } });

  expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'red' });
});
