import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { driftIn } from '../../../../job-image/src/drift/judge.js';
import { holderOf, overlay, scopeOf } from '../../../../job-image/src/objects/overlay.js';
import { managersOf, withoutFieldsOf } from '../../../../job-image/src/objects/fields.js';
import type { KubeObject } from '../../../../job-image/src/objects/manifest.js';
import { SEEDED } from '../../builders.js';

/** `owners` gives each manager's fields. */
const an = (content: object, owners: object = {}, labels?: object) => {
  const managedFields = Object.entries(owners).map(([name, fieldsV1]) => {
    const [manager, subresource] = name.split('/');
    return { manager, subresource, fieldsV1 };
  });
  return { apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a', labels, managedFields }, ...content } as KubeObject;
};
const RULES = { 'f:rules': {} };
const REPLICAS = { 'f:spec': { 'f:replicas': {} } };
const filled = { rules: [{ verbs: ['get'] }] };

test.each<[string, KubeObject, KubeObject, string[]]>([
  ['a controller fills in what the chart leaves empty', an(filled, { aggregator: RULES }), an({ rules: null }), []],
  ['a person does', an(filled, { 'kubectl-edit': RULES }), an({ rules: [] }), ['/rules']],
  ['an overridden manager does', an(filled, { meddler: RULES }), an({}), ['/rules']],
  [
    'a controller changes what the chart sets',
    an(filled, { aggregator: RULES }),
    an({ rules: [{ verbs: ['list'] }] }),
    ['/rules/0/verbs/0'],
  ],
  ['an autoscaler scales', an({ spec: { replicas: 3 } }, { 'hpa/scale': REPLICAS }), an({ spec: { replicas: 1 } }), []],
  [
    'a person scales',
    an({ spec: { replicas: 3 } }, { 'kubectl/scale': REPLICAS }),
    an({ spec: { replicas: 1 } }),
    ['/spec/replicas'],
  ],
  [
    'Helm puts its own label',
    an({}, {}, { 'app.kubernetes.io/managed-by': 'Helm' }),
    an({}, {}, { 'app.kubernetes.io/managed-by': 'me' }),
    [],
  ],
])('the drift when %s', (_, live, wanted, paths) => {
  expect(driftIn({ live, wanted }, [], ['meddler']).map(({ path }) => path)).toEqual(paths);
});

const item = (name: string) => ({ [`k:{"name":"${name}"}`]: { '.': {}, 'f:name': {}, 'f:value': {} } });
const env = (...names: string[]) => ({ env: names.map((name) => ({ name, value: '1' })) });
const shared = an(env('A', 'B', 'C'), {
  helm: { 'f:env': item('A') },
  'kubectl-set': { 'f:env': { ...item('A'), ...item('B') } },
  injector: { 'f:env': item('C') },
});

test.each([
  ['/env/0/value', ['helm', 'kubectl-set']],
  ['/env/2', ['injector']],
  ['/other', []],
])('%s is managed by %j', (pointer, managers) => expect(managersOf(shared, pointer)).toEqual(managers));

test('only what a named manager has set alone is taken out', () => {
  expect(withoutFieldsOf(['kubectl-set'], shared)).toEqual({ ...shared, ...env('A', 'C') });
});

const http = (port: number, more = {}) => ({ name: 'http', port, ...more });

test.each<[string, unknown, unknown, string[], unknown]>([
  [
    'puts a named port back',
    [http(8080, { nodePort: 1 }), { name: 'theirs' }],
    [http(80)],
    [],
    [http(80, { nodePort: 1 }), { name: 'theirs' }],
  ],
  ['pairs a name that is there twice in order', [http(1), http(2)], [http(1), http(2)], [], [http(1), http(2)]],
  ['brings back a missing item', [{ name: 'theirs' }], [http(80)], [], [{ name: 'theirs' }, http(80)]],
  ['replaces a list with no names', ['a', 'b'], ['a'], [], ['a']],
  ['leaves what the chart leaves empty', { a: [1], b: 'x' }, { a: [], b: '', c: null }, [], { a: [1], b: 'x' }],
  [
    'lets a value stand alone',
    { c: [{ name: 'a', probe: { exec: 1 }, own: 1 }] },
    { c: [{ name: 'a', probe: { get: 1 } }] },
    ['c[0].probe'],
    { c: [{ name: 'a', probe: { get: 1 }, own: 1 }] },
  ],
])('an overlay %s', (_, live, chart, whole, expected) => expect(overlay(live, chart, whole)).toEqual(expected));

test('an object is not changed by laying it over itself', () => {
  const named = fc.array(fc.record({ name: fc.constantFrom('a', 'b'), value: fc.nat(3) }, { noNullPrototype: true }));
  const objects = fc.record({ list: named, text: fc.string(), flag: fc.boolean() }, { noNullPrototype: true });
  fc.assert(
    fc.property(objects, (object) => void expect(overlay(object, object)).toEqual(object)),
    SEEDED,
  );
});

test.each([
  ['spec.ports[1].name', 'spec.ports[1]', '/spec/ports'],
  ['spec.containers[0].livenessProbe.exec', 'spec.containers[0].livenessProbe', '/spec/containers/0/livenessProbe'],
])('a clash at %s is held by %s, and concerns %s', (field, holder, scope) => {
  expect([holderOf(field), scopeOf(field)]).toEqual([holder, scope]);
});
