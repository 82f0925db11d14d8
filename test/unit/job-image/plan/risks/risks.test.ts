import { expect, test } from '@jest/globals';
import { restartsIn, risksOf } from '../../../../../job-image/src/plan/risks/risks.js';
import { summarize } from '../../../../../job-image/src/plan/summary.js';
import { isApproved, riskDigestsOf } from '../../../../../src/api/status/risks.js';

const CHART = { name: 'web', version: '1.2.3' };
const forecastOf = (...differences) => ({ differences, kept: [], refused: [], untried: [] });
const changed = (before, after) => ({ action: before ? 'Change' : 'Add', before, after });
const told = (...differences) => risksOf(forecastOf(...differences), CHART, CHART).map(({ message }) => message);
const an = (apiVersion: string, kind: string, more: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'a' },
  ...more,
});

const rbac = (kind: string, more: object) => an('rbac.authorization.k8s.io/v1', kind, more);
const role = (...rules: object[]) => rbac('ClusterRole', { rules });
const rule = (verbs: string, resources: string, more = {}) => ({
  apiGroups: [''],
  verbs: verbs.split(' '),
  resources: resources.split(' '),
  ...more,
});
const binding = (name: string, ...accounts: string[]) =>
  rbac('ClusterRoleBinding', {
    roleRef: { name },
    subjects: accounts.map((account) => ({ kind: 'ServiceAccount', namespace: 'n', name: account })),
  });

test.each<[string, object | undefined, object, string?]>([
  ['a new verb', role(rule('get', 'pods')), role(rule('get delete', 'pods')), 'gains delete on pods'],
  ['a new role', undefined, role(rule('get list', 'secrets')), 'gains get/list on secrets'],
  [
    'rules that are regrouped',
    role(rule('get list', 'pods nodes')),
    role(rule('list get', 'nodes'), rule('get', 'pods')),
  ],
  ['a wildcard that is spelled out', role(rule('*', '*')), role(rule('get', 'pods pods/log'))],
  ['a new wildcard', role(rule('get', 'pods')), role(rule('get', '*')), 'gains get on *'],
  ['a subresource of anything', role(rule('get', '*/scale')), role(rule('get', 'jobs/scale'))],
  [
    'a name that is dropped',
    role(rule('get', 'secrets', { resourceNames: ['x'] })),
    role(rule('get', 'secrets')),
    'gains get on secrets',
  ],
  ['a name that is added', role(rule('get', 'secrets')), role(rule('get', 'secrets', { resourceNames: ['x'] }))],
  [
    'a URL under an old one',
    role({ verbs: ['get'], nonResourceURLs: ['/a/*'] }),
    role({ verbs: ['get'], nonResourceURLs: ['/a/b', '/c'] }),
    'gains get on /c',
  ],
  [
    'aggregation',
    role(),
    rbac('ClusterRole', { rules: null, aggregationRule: { clusterRoleSelectors: [{}] } }),
    'gains the rights of other roles',
  ],
  [
    'a part in a built-in role',
    role(),
    { ...role(), metadata: { name: 'a', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } } },
    'gains a part in the role view',
  ],
  ['a Role', undefined, rbac('Role', { rules: [rule('*', '*')] })],
  ['a new subject', binding('view', 'x'), binding('view', 'y', 'x'), 'gives the role view to ServiceAccount n/y'],
  ['a subject less', binding('view', 'x', 'y'), binding('view', 'x')],
  ['a new binding', undefined, binding('cluster-admin', 'x'), 'gives the role cluster-admin to ServiceAccount n/x'],
])('rights: %s', (_, before, after, message = undefined) => {
  expect(told(changed(before, after))).toEqual(message ? [message] : []);
});

const crd = (versions: Record<string, object | false>) =>
  an('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    spec: {
      versions: Object.entries(versions).map(([name, spec]) => ({
        name,
        served: !!spec,
        schema: { openAPIV3Schema: { properties: { spec } } },
      })),
    },
  });
const having = (properties: object) => ({ properties });
const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };

test.each<[string, object, object, string?]>([
  ['gains a field and a version', crd({ v1: having({ a: {} }) }), crd({ v1: having({ a: {}, b: {} }), v2: {} })],
  ['drops a version', crd({ v1: {}, v2: {} }), crd({ v2: {} }), 'loses the version v1'],
  ['stops serving one', crd({ v1: {} }), crd({ v1: false }), 'loses the version v1'],
  ['drops one that was not served', crd({ v1: false, v2: {} }), crd({ v2: {} })],
  [
    'drops a field',
    crd({ v1: having({ a: having({ b: {} }) }) }),
    crd({ v1: having({}) }),
    'loses the field spec.a of v1',
  ],
  [
    'drops one in a list',
    crd({ v1: { items: having({ a: {} }) } }),
    crd({ v1: { items: {} } }),
    'loses the field spec[].a of v1',
  ],
  ['takes any field from now on', crd({ v1: having({ a: having({ b: {} }) }) }), crd({ v1: OPEN })],
  ['no longer takes any field', crd({ v1: OPEN }), crd({ v1: having({ a: {} }) }), 'loses the field spec.* of v1'],
  ['goes on taking any field', crd({ v1: OPEN }), crd({ v1: { ...OPEN, description: 'new' } })],
])('a CRD that %s', (_, before, after, message = undefined) => {
  expect(told(changed(before, after))).toEqual(message ? [message] : []);
});

test.each([
  ['1.2.3', '1.9.0', []],
  ['0.1.0', '0.2.0', []],
  ['v1.2.3', '1.2.3+build', []],
  ['1.2.3', '2.0.0-rc.1', ['MajorVersion']],
  ['1.10.0', '1.9.0', ['Downgrade']],
  ['1.0.0', '1.0.0-rc.1', ['Downgrade']],
])('from version %s to %s', (from, to, kinds) => {
  const risks = risksOf(forecastOf(), { ...CHART, version: from }, { ...CHART, version: to });
  expect(risks.map(({ kind }) => kind)).toEqual(kinds);
});

test('what is deleted with no loss of data is a risk only if it is a StatefulSet', () => {
  const removed = (kind: string, destructive = false) => ({
    action: 'Remove',
    before: an('apps/v1', kind),
    destructive,
  });
  const risks = risksOf(
    forecastOf(removed('Deployment'), removed('StatefulSet'), removed('StatefulSet', true)),
    CHART,
    CHART,
  );
  expect(risks.map(({ kind }) => kind)).toEqual(['StatefulSetReplaced']);
});

const workload = (spec: object) => an('apps/v1', 'StatefulSet', { spec: { template: { a: 1 }, ...spec } });

test.each<[string, object, string[], boolean]>([
  ['its pods', { template: { a: 2 } }, [], true],
  ['its replicas', { replicas: 3 }, [], false],
  ['an edit of its pods that is undone', {}, ['/spec/template/spec/containers/0/image'], true],
  ['pods that wait to be deleted', { template: { a: 2 }, updateStrategy: { type: 'OnDelete' } }, [], false],
])('a workload that changes in %s', (_, spec, fields, restarts) => {
  expect(restartsIn(forecastOf({ ...changed(workload({}), workload(spec)), fields }))).toHaveLength(Number(restarts));
});

test('an approval covers the same risks and fewer, but not one more right', () => {
  const risks = (resources: string) => risksOf(forecastOf(changed(role(), role(rule('get', resources)))), CHART, CHART);
  const approved = riskDigestsOf(risks('a b c d e'));
  const isCovered = (found) => found.every((risk) => isApproved(risk, approved));
  expect([risks('a b c d e'), [], risks('a b c d secrets')].map(isCovered)).toEqual([true, true, false]);
});

test('a list of risks that is cut short has every kind', () => {
  const of = (kind: string) => ({ kind, object: 'a', message: 'b' });
  const { risk, risks } = summarize(
    forecastOf(),
    [...Array.from({ length: 20 }, () => of('Refused')), of('Downgrade')],
    String,
  );
  expect([risk, risks.length, risks[1].kind]).toEqual([21, 8, 'Downgrade']);
});
