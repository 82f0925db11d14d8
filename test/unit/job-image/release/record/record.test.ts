import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { amended, hooksOf, unpack } from '../../../../../job-image/src/release/record/record.js';
import { SEEDED } from '../../../builders.js';

const RECORD = { chart: { metadata: {} }, info: { status: 'pending-upgrade', notes: 'a' }, manifest: 'b', version: 2 };
const pack = (text: string) => ({
  name: 'v2',
  labels: { status: 'pending-upgrade' },
  release: gzipSync(text).toString('base64'),
});
const packed = pack(JSON.stringify(RECORD));

test.each([
  ['empty', { ...packed, release: '' }],
  ['cut short', { ...packed, release: packed.release.slice(0, 40) }],
  ['not JSON', pack('password: hunter2')],
  ['null', pack('null')],
  ['without a chart', pack('{"info":{}}')],
])('a record that is %s is refused, and is not quoted', (_, broken) => {
  expect(() => unpack(broken)).toThrow(/^Helm's record v2 cannot be read$/);
});

test('a label is added without packing the record again', () => {
  expect(amended(packed, { labels: { a: 'b' } })).toEqual({ ...packed, labels: { ...packed.labels, a: 'b' } });
});

test('a failure shows in the labels and in the record', () => {
  const failed = amended(packed, { failure: 'why' });
  expect(failed.labels.status).toBe('failed');
  expect(unpack(failed)).toEqual({ ...RECORD, info: { status: 'failed', description: 'why', notes: 'a' } });
});

test('any manifest, even an empty one, takes the place of the stored one and of nothing else', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (manifest) => {
    expect(unpack(amended(packed, { manifest }))).toEqual({ ...RECORD, manifest });
  });
  fc.assert(property, { ...SEEDED, examples: [['']] });
});

test.each([
  ['install', ['pre-install,post-upgrade']],
  ['upgrade', ['pre-install,post-upgrade']],
  ['delete', ['post-delete']],
  ['test', ['test']],
  ['rollback', []],
] as const)('the step %s runs the hooks %j', (step, expected) => {
  const hooks = ['pre-install,post-upgrade', 'post-delete', 'test'].map((manifest) => ({
    manifest,
    events: manifest.split(','),
  }));
  expect(hooksOf({ hooks }, step).map(({ manifest }) => manifest)).toEqual(expected);
});
