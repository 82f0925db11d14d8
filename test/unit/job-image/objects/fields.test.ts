import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { FieldSet, ManagedFields } from '../../../../job-image/src/io/api.js';
import { handedToHelm, leftoverManagers } from '../../../../job-image/src/objects/fields.js';
import { SEEDED } from '../../builders.js';

const inSpec = (...names: string[]): FieldSet => ({ 'f:spec': Object.fromEntries(names.map((name) => [name, {}])) });

function entry(manager: string, fields: string[], more: Partial<ManagedFields> = {}): ManagedFields {
  return { manager, operation: 'Update', apiVersion: 'apps/v1', fieldsV1: inSpec(...fields), ...more };
}
const helm = (...fields: string[]) => entry('helm', fields, { operation: 'Apply' });

test.each<[string, ManagedFields[], ManagedFields[] | undefined]>([
  ['an object with no entries is not written', [], undefined],
  ['an object that the manager never touched is not written', [helm('a'), entry('other', ['b'])], undefined],
  ['a status is never taken', [entry('old', ['a'], { subresource: 'status' })], undefined],
  ['an object that is new to Helm gets an entry', [entry('old', ['a'])], [helm('a')]],
  ["the fields join Helm's own", [helm('a'), entry('old', ['b'])], [helm('a', 'b')]],
  ["Helm 3's entry becomes an apply", [entry('helm', ['a']), entry('old', ['b'])], [helm('a', 'b')]],
  ['a scale is taken', [entry('old', ['a'], { subresource: 'scale' })], [helm('a')]],
  ['every entry of the manager is taken', [entry('old', ['a']), entry('old', ['b'])], [helm('a', 'b')]],
  ['other managers keep theirs', [entry('old', ['a']), entry('other', ['a'])], [entry('other', ['a']), helm('a')]],
])('overriding a manager: %s', (_, before, after) => expect(handedToHelm(before, ['old'])).toEqual(after));

test.each<[string, ManagedFields[], string[]]>([
  ['a field that Helm lacks is one', [helm('a'), entry('old', ['a', 'b'])], ['old']],
  ['a field shared with Helm is none', [helm('a'), entry('old', ['a'])], []],
  ['a parent is none', [helm('a'), entry('old', ['.', 'a'])], []],
  ["Kubernetes' own fields are none", [helm('a'), entry('kube-controller-manager', ['b'])], []],
  ['a subresource is none', [helm('a'), entry('operator', ['b'], { subresource: 'status' })], []],
  ['a manager is named once', [entry('old', ['a']), entry('old', ['b'])], ['old']],
])('leftovers: %s', (_, entries, managers) => expect(leftoverManagers(entries)).toEqual(managers));

test('overriding loses no field, and a second time changes nothing', () => {
  const anEntry = fc
    .tuple(fc.constantFrom('helm', 'old', 'other'), fc.subarray(['a', 'b', 'c']))
    .map(([manager, fields]) => entry(manager, fields));
  const fieldsOf = (entries: ManagedFields[]) =>
    new Set(entries.flatMap(({ fieldsV1 }) => Object.keys(fieldsV1?.['f:spec'] ?? {})));
  const property = fc.property(fc.array(anEntry), (before) => {
    const after = handedToHelm(before, ['old']) ?? before;
    expect(fieldsOf(after)).toEqual(fieldsOf(before));
    expect(handedToHelm(after, ['old'])).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});
