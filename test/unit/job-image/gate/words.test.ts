import { expect, test } from '@jest/globals';
import { commandsToDelete, describeData, describeKept } from '../../../../job-image/src/gate/words.js';
import { existing } from '../builders.js';

const many = (kind: string, count: number) => Array.from({ length: count }, (_, index) => existing(kind, `n${index}`));
const [claim, namespace, crd] = ['PersistentVolumeClaim', 'Namespace', 'CustomResourceDefinition'].map((kind) =>
  existing(kind),
);

test.each([
  ['PersistentVolumeClaim a', claim, [claim]],
  ['CustomResourceDefinition a (with 214 objects)', crd, many('Widget', 214)],
  ['Namespace a (with 1 object)', namespace, many('Secret', 1)],
  ['Namespace a (with 2 other objects and 1 claim: a)', namespace, [...many('Secret', 2), claim]],
  ['Namespace a (with 4 claims: n0, n1, n2 and more)', namespace, many(claim.kind, 4)],
  ['Namespace a (with 2 volumes: a, n0)', namespace, [claim, ...many('PersistentVolume', 1)]],
])('a loss is told as "%s"', (text, object, data) => expect(describeData({ object, data })).toBe(text));

test.each([
  [{ object: claim }, 'PersistentVolumeClaim a is left in place, since it holds data.'],
  [
    { object: namespace, keptBecause: 'HoldsKept', detail: 'Secret b' },
    'Namespace a is left in place, since it holds an object that has to stay (Secret b).',
  ],
  [
    { object: existing('StatefulSet'), keptBecause: 'Scale' },
    'StatefulSet a keeps its replicas, since scaling it down would delete claims.',
  ],
] as const)('what stays is told with its reason (%#)', (kept, text) => expect(describeKept(kept)).toBe(text));

test('the command that deletes what stays goes by namespace, and ends with what is in none', () => {
  expect(commandsToDelete([crd, claim, existing('Secret'), { ...claim, namespace: 'data' }]).split(' && ')).toEqual([
    'kubectl delete -n data persistentvolumeclaims/a',
    'kubectl delete -n apps persistentvolumeclaims/a secrets/a',
    'kubectl delete customresourcedefinitions.apiextensions.k8s.io/a',
  ]);
});
