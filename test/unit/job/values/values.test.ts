import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { specSchema, type Spec } from '../../../../src/api/spec/spec.js';
import { combine } from '../../../../src/job/container-inputs.js';
import { bothDigestsOf, digestsOf } from '../../../../src/job/inputs.js';
import { hasSecretValues, type Related } from '../../../../src/job/related.js';
import { deliver } from '../../../../src/job/values/delivery.js';
import { valuesOf } from '../../../../src/job/values/values.js';
import { aChart, SEEDED, unrelated } from '../../builders.js';

const holding = (text: string, uid = '1'): Related => ({
  ...unrelated,
  objects: (['Secret', 'ConfigMap'] as const).map((kind) => ({ kind, name: 's', uid, data: { 'values.yaml': text } })),
});
const delivered = (spec: Spec, related = unrelated) => deliver(valuesOf(spec, related), spec, related);
/** As Helm's records have them. */
const digests = (spec: Spec, related: Related) => bothDigestsOf(aChart(spec), related, undefined).unsalted;
const nested = (levels: number): Spec['values'] => ({ a: levels === 1 ? 1 : nested(levels - 1) });

const fromSecret: Spec = { valuesSecrets: [{ name: 's' }] };
const fromConfigMap: Spec = { valuesFrom: [{ kind: 'ConfigMap', name: 's' }] };
const unwatched: Spec = { valuesSecrets: [{ name: 's', ignoreUpdates: true }] };
const ENCRYPTED = 'a: ENC[x]\nsops:\n  mac: ENC[y]\n';

test("a Secret's values go to the Job's Secret, with no warning that would quote a key", () => {
  expect(delivered({ valuesContent: 'a: 1', ...fromSecret }, holding('b.c: 2'))).toEqual({
    files: { 'values.yaml': 'a: 1' },
    secrets: { 'values-1.yaml': 'b.c: 2' },
    values: [
      { field: 'spec.valuesContent', path: '/config/values.yaml' },
      { field: expect.stringContaining('spec.valuesSecrets[0]'), path: '/secrets/values-1.yaml', isSecret: true },
    ],
    warnings: [],
  });
});

test.each<Spec>([
  { valuesContent: '', values: {}, valuesTemplate: {} },
  { valuesFrom: [{ kind: 'Secret', name: 'absent', optional: true }] },
  { valuesFrom: [{ kind: 'Secret', name: 's', key: 'absent', optional: true }] },
  { valuesSecrets: [{ name: 'absent', ignoreUpdates: true }] },
])('%j gives no file', (spec) => expect(delivered(spec, holding('a: 1')).values).toEqual([]));

test.each<[string, Spec, string, string]>([
  ['a missing object', { valuesSecrets: [{ name: 'x' }] }, '', 'spec.valuesSecrets[0]: Secret x does not exist'],
  ['an inherited name', { valuesSecrets: [{ name: 's', keys: ['constructor'] }] }, '', 'has no entry constructor'],
  ['a syntax error', fromSecret, 'a: b: c', 'spec.valuesSecrets[0] (Secret s, values.yaml): line 1'],
  ['a large file', fromConfigMap, '#'.repeat(1_000_001), 'limit of 1000000'],
  ['deep values', { values: nested(101) }, '', 'spec.values: nested deeper than the limit of 100'],
  ['a deep template', { valuesTemplate: nested(101) }, '', 'spec.valuesTemplate: nested deeper'],
  ['SOPS with no decryption', fromSecret, ENCRYPTED, 'spec.decryption is not set'],
  ['SOPS with no key', { ...fromSecret, decryption: { secretName: 's' } }, ENCRYPTED, 'holds no age key'],
  ['SOPS in an object', { values: { sops: { mac: 'ENC[y]' } } }, '', 'put it in valuesContent'],
])('%s is refused', (_, spec, text, message) => expect(() => delivered(spec, holding(text))).toThrow(message));

test('values may nest 100 levels', () => expect(delivered({ values: nested(100) }).values).toHaveLength(1));

test.each(['files', 'secrets'])("a Job's %s may hold 1,000,000 bytes together", (holder) => {
  const of = (extra: string) => combine({ [holder]: { a: 'x'.repeat(1_000_000), b: extra } });
  expect(() => of('')).not.toThrow();
  expect(() => of('x')).toThrow('limit of 1000000');
});

test.each<[string, number, (size: number) => Spec]>([
  ['valuesFrom', 32, (size) => ({ valuesFrom: Array(size).fill({ kind: 'Secret', name: 's' }) })],
  ['valuesSecrets', 32, (size) => ({ valuesSecrets: Array(size).fill({ name: 's' }) })],
  ['keys', 32, (size) => ({ valuesSecrets: [{ name: 's', keys: Array(size).fill('k') }] })],
  ['ignoreWhen', 4096, (size) => ({ ignoreWhen: 'x'.repeat(size) })],
])('the schema limits %s to %i', (_, limit, spec) => {
  expect([limit, limit + 1].map((size) => specSchema.safeParse(spec(size)).success)).toEqual([true, false]);
});

test.each([
  ['YAML', ENCRYPTED, 1],
  ['indented YAML', ENCRYPTED.replace(/^/gm, '  '), 1],
  ['JSON', '{\n\t"sops": {\n\t\t"mac": "ENC[y]"\n\t}\n}', 1],
  ['a document for the chart to pass on', '{"extra": {"sops": {"mac": "ENC[y]"}}}', 0],
  ["a chart's own sops key", 'sops:\n  enabled: true\nother:\n  mac: ENC[y]', 0],
])('SOPS is recognised by its key at the top: %s', (_, valuesContent, count) => {
  const spec = { valuesContent, decryption: { secretName: 's' } };
  expect(delivered(spec, holding('AGE-SECRET-KEY-1')).values.filter(({ encryptedPath }) => encryptedPath)).toHaveLength(
    count,
  );
});

const STRING = 'ENC[AES256_GCM,data:x,type:str]';
const SOPS_JSON = { sops: { mac: 'ENC[y]' } };

test.each([
  ['binary format', JSON.stringify({ data: STRING, ...SOPS_JSON }, null, '\t')],
  ['binary format', `data: ${STRING}\nsops:\n    mac: ENC[y]\n`],
  ['dotenv format', `A=${STRING}\nsops_mac=ENC[y]\nsops_version=3.13.1\n`],
  ['ini format', `[a]\r\nb = ${STRING}\r\n\r\n[sops]\r\nmac     = ENC[y]\r\n`],
  ['UTF-16', Buffer.from(`\ufeff${ENCRYPTED}`, 'utf16le')],
  ['UTF-16', Buffer.from(`\ufeff${ENCRYPTED}`, 'utf16le').swap16()],
])('SOPS in %s is refused by name', (format, content) => {
  const objects = [{ kind: 'Secret', name: 's', uid: '1', data: { 'values.yaml': content } } as const];
  expect(() => delivered(fromSecret, { ...unrelated, objects })).toThrow(
    new RegExp(String.raw`\(Secret s, values.yaml\): .*SOPS.*${format}`),
  );
});

test.each([
  ['a map named data, in JSON', JSON.stringify({ data: { a: STRING }, ...SOPS_JSON }), 1],
  ['a map named data, in YAML', `data:\n  a: ${STRING}\nsops:\n  mac: ENC[y]`, 1],
  ['data and another key, in JSON', JSON.stringify({ data: STRING, a: STRING, ...SOPS_JSON }), 1],
  ['data and another key, in YAML', `data: ${STRING}\nsops:\n  mac: ENC[y]\na: ${STRING}`, 1],
  ['files for the chart to pass on', 'env: |\n  sops_mac=ENC[y]\nini: |\n  [sops]\n  mac = ENC[y]', 0],
])('values with %s are not taken for another of the formats of SOPS', (_, valuesContent, count) => {
  const spec = { valuesContent, decryption: { secretName: 's' } };
  expect(delivered(spec, holding('AGE-SECRET-KEY-1')).values.filter(({ encryptedPath }) => encryptedPath)).toHaveLength(
    count,
  );
});

test('any values are written as JSON that means the same, in characters that YAML allows', () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.string(), (text, key) => {
    const values = { [key]: `${text}\x7f\x85\u2028` };
    const content = String(valuesOf({ values }, unrelated)[0]?.content);
    expect(content).not.toMatch(/[\x7f-\x9f\u2028]/);
    expect(JSON.parse(content)).toEqual(values);
  });
  fc.assert(property, SEEDED);
});

test.each<[Spec, Related['config'], boolean]>([
  [fromConfigMap, {}, false],
  [fromSecret, undefined, true],
  [{ valuesFrom: [{ kind: 'Secret', name: 's' }] }, undefined, true],
  [{ decryption: { secretName: 's' } }, undefined, true],
  [{}, fromSecret, true],
])('%j with the overlay %j has secret values: %j', (spec, config, expected) => {
  expect(hasSecretValues(spec, { ...unrelated, config })).toBe(expected);
});

describe('the digest', () => {
  // Clusters hold these values. If one of them fails, fix the code: a new digest would rerun every chart.
  test.each<[string, Spec, Related['config'], string]>([
    ['values', { values: { b: [1.5, null], a: 'é\x85' } }, undefined, '467641ada575439374d7340c5ac9d598'],
    ['a template', { valuesTemplate: { a: '{{not true}}' } }, undefined, '4f73e6ae75e29dfaaa54b2933b32b27e'],
    ['references', { ...fromConfigMap, ...fromSecret }, undefined, '5c200772522f5a4d8151437f577dc2c5'],
    ['ignoreUpdates', unwatched, undefined, '2c4c2bfbe4db0d868b6f38481944c625'],
    ['an overlay', {}, { valuesContent: 'b: 2', ...fromSecret }, '8e51b94ac2ca5c61a341c1a0a3972708'],
  ])('never changes for %s', (_, spec, config, expected) => {
    expect(digests(spec, { ...holding('a: 1'), config }).digest).toBe(expected);
  });

  test.each([fromSecret, fromConfigMap])('follows the content of %j, and not its identity', (spec) => {
    expect(digests(spec, holding('a: 2')).digest).not.toBe(digests(spec, holding('a: 1')).digest);
    expect(digests(spec, holding('a: 1', 'new'))).toEqual(digests(spec, holding('a: 1')));
  });

  test.each([fromSecret, unwatched])("in status is of no use for guessing %j without the Secret's UID", (spec) => {
    const [real, guessed] = ['1', 'unknown'].map((uid) => digestsOf(aChart(spec), holding('a: 1', uid), undefined));
    const revealing = spec === fromSecret ? 'digest' : 'accessDigest';
    expect(real[revealing]).not.toBe(guessed[revealing]);
    expect(real[revealing]).not.toBe(digests(spec, holding('a: 1'))[revealing]);
  });

  test.each([unwatched, { decryption: { secretName: 's' } }])('leaves the content of %j to a retry', (spec) => {
    const [before, after] = [digests(spec, holding('a: 1')), digests(spec, holding('a: 2'))];
    expect(after.digest).toBe(before.digest);
    expect(after.accessDigest).not.toBe(before.accessDigest);
  });

  test('follows only the variables that a template reads', () => {
    const of = (values: object) =>
      digests({ valuesTemplate: { a: '{{cluster.a}}' } }, { ...unrelated, variables: { values } }).digest;
    expect(of({ a: 1, b: 2 })).toBe(of({ a: 1 }));
    expect(of({ a: 2 })).not.toBe(of({ a: 1 }));
  });
});
