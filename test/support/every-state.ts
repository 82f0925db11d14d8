/** Brings HelmCharts to the states in which they rest, and their releases to histories that are easy to misread. */
import { expect } from '@jest/globals';
import { checkAndFollow, edit, makeCheckDue, rollBack } from './attempts.js';
import type { Chart } from './chart.js';
import { startGate } from './gate.js';
import { condition, trueConditions } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { ownRepository } from './own-repository.js';
import { claim, configMap, holding, hook, refused, uidOf } from './verbatim.js';

export async function stalls(chart: Chart) {
  const status = await chart.until('stall', (status) => trueConditions(status).includes('Stalled'));
  const { reason, message } = condition(status, 'Ready');
  return { ...status, reason, message };
}

/** A spec whose release is one ConfigMap that names the state. */
export const inState = (name: string, state: string, ...more: object[]) => holding(configMap(name, { state }), ...more);

export const failingTest = (name: string) => hook(name, 'test', 'process.exit(1)');

export async function ignored(namespace: Namespace, name: string) {
  const chart = await namespace.applyChart(name, { ignore: true });
  await chart.until('be ignored', ({ status }) => status === 'Ignored');
  return chart;
}

/** Its first install has failed. */
export async function stalled(namespace: Namespace, name: string) {
  const chart = await namespace.applyChart(name, { ...inState(name, 'bad', refused(name)), failurePolicy: 'abort' });
  await stalls(chart);
  return chart;
}

/** Revision 1 is good, 2 has failed, and 3 is the rollback to 1. */
export async function rolledBackByPolicy(namespace: Namespace, name: string) {
  const chart = await namespace.installChart(name, { ...inState(name, 'good'), failurePolicy: 'rollback' });
  await chart.apply(inState(name, 'bad', refused(name)));
  expect((await stalls(chart)).message).toContain('Rolled back to revision 1');
  return chart;
}

export async function rolledBackOnRequest(namespace: Namespace, name: string) {
  const chart = await namespace.installChart(name, { set: { colour: 'red' } });
  await chart.apply({ set: { colour: 'green' } });
  await chart.ready();
  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
  return chart;
}

/** The plan is for an edit that deletes a claim. */
export async function plannedEdit(namespace: Namespace, name: string) {
  const chart = await namespace.installChart(name, { ...inState(name, 'old', claim(name)), wait: false });
  await chart.apply({ ...inState(name, 'new'), approval: 'Manual' });
  await chart.reaches('AwaitingApproval');
  return chart;
}

/** The plan is for 1.1.0, which a check has found and which deletes a claim. 1.2.0 has appeared since. */
export async function plannedVersion(namespace: Namespace, name: string) {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim(name));
  const chart = await namespace.installChart(name, repository.followed);
  await chart.apply({ approval: 'Manual' });
  await chart.ready();
  await repository.publish('1.1.0');
  await makeCheckDue(chart);
  await chart.reaches('AwaitingApproval');
  await repository.publish('1.2.0');
  return chart;
}

/** It asks for no approval, but a check has found 1.1.0, which deletes a claim. 1.2.0 has appeared since. */
export async function heldVersion(namespace: Namespace, name: string) {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim(name));
  const chart = await namespace.installChart(name, repository.followed);
  await repository.publish('1.1.0');
  expect((await checkAndFollow(chart)).reason).toBe('AwaitingApproval');
  await repository.publish('1.2.0');
  return chart;
}

/** Under `Risky`, the plan is for 2.0.0, which deletes no data but widens a ClusterRole named like the namespace. */
export async function plannedRisk(namespace: Namespace, name: string) {
  const uid = await uidOf(namespace, 'namespace', namespace.name);
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Namespace', name: namespace.name, uid }];
  const role = (...verbs: string[]) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: namespace.name, ownerReferences },
    rules: [{ apiGroups: [''], resources: ['nodes'], verbs }],
  });
  const repository = await ownRepository();
  await repository.publish('1.0.0', role('get'));
  await repository.publish('2.0.0', role('get', 'list'));
  const chart = await namespace.installChart(name, { ...repository.range, approval: 'Risky' });
  expect((await edit(chart, { version: '2.0.0' })).reason).toBe('AwaitingApproval');
  return chart;
}

/** Gives a Ready chart an edit that waits for a window, which is half a day away. */
export async function outsideItsWindow(chart: Chart) {
  const start = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
  await chart.apply({ set: { colour: 'red' }, windows: [{ start, duration: '1h' }] });
  await chart.until('wait for its window', (status) => 'nextWindowAt' in status);
  return chart;
}

/** Its Helm waits in a hook until the gate is opened. */
export async function running(namespace: Namespace, name: string) {
  const gate = await startGate();
  const chart = await namespace.applyChart(name, gate.spec);
  await gate.reached();
  await chart.reaches('JobRunning');
  return { chart, gate };
}

/** Its range resolved to 1.0.0, and would now resolve to 1.1.0. */
export async function pinned(namespace: Namespace, name: string) {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart(name, { ...repository.range, deletionPolicy: 'Orphan' });
  await repository.publish('1.1.0');
  return chart;
}

/** Its only revision is `deployed` to Helm, but has failed its test. */
export async function failedItsTest(namespace: Namespace, name: string) {
  const spec = { ...inState(name, 'untested', failingTest(name)), test: true, failurePolicy: 'abort' };
  const chart = await namespace.applyChart(name, spec);
  expect((await stalls(chart)).reason).toBe('TestFailed');
  expect(await chart.revisions()).toEqual(['deployed']);
  return chart;
}

/** Revision 2 has failed, and Helm marked it `superseded` when the rollback to 1 failed too. */
export async function failedAndSuperseded(namespace: Namespace, name: string) {
  const chart = await namespace.installChart(name, { ...inState(name, 'good'), failurePolicy: 'rollback' });
  await chart.apply(holding(configMap(name, { state: 'bad' }, { immutable: true }), refused(name)));
  await stalls(chart);
  expect(await chart.revisions()).toEqual(['deployed', 'superseded', 'failed']);
  // The immutable ConfigMap made the rollback fail, and would stop the next upgrade.
  await namespace.kubectl('delete', `configmap/${name}`);
  return chart;
}
