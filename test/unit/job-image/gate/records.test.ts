import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { recordIn, withAmendments, withStoredManifest } from '../../../../job-image/src/gate/records.js';
import type { Api } from '../../../../job-image/src/io/api.js';
import type { Call } from '../../../../job-image/src/io/endpoint.js';
import { History } from '../../../../job-image/src/release/record/history.js';
import { unpack, type PackedRecord } from '../../../../job-image/src/release/record/record.js';
import { RELEASE } from '../builders.js';

const [JSON_TYPE, PROTOBUF] = ['application/json', 'application/vnd.kubernetes.protobuf'];
const packed = (name: string, manifest = 'stored', status = 'deployed'): PackedRecord => ({
  name,
  labels: { owner: 'helm', status },
  release: gzipSync(JSON.stringify({ chart: { metadata: {} }, info: { status }, manifest })).toString('base64'),
});
const record = packed('sh.helm.release.v1.web.v1');
const write = (type: string, body?: string | Buffer) =>
  ({ headers: { 'content-type': type }, body: body && Buffer.from(body) }) as unknown as Call;

/** A length-delimited field. It is encoded here, so that the decoder is not checked against its own library. */
function field(number: number, ...parts: (string | Buffer)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const varint = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(content.length)]), content]);
}

function inProtobuf({ name, labels, release }: PackedRecord): Buffer {
  const map = (number: number, entries: Record<string, string>) =>
    Object.entries(entries).map(([key, value]) => field(number, field(1, key), field(2, value)));
  const generation = Buffer.from([7 << 3, 0]);
  const object = [field(1, field(1, name), generation, ...map(11, labels)), ...map(2, { release }), field(3, 'type')];
  return Buffer.concat([Buffer.from('k8s\0'), field(1, field(1, 'v1'), field(2, 'Secret')), field(2, ...object)]);
}

describe.each(['secret', 'configmap'])('with the driver %s', (driver) => {
  const api = { listMetadata: async () => [{ name: record.name }], get: async () => history.holderOf(record) };
  const history = new History(api as unknown as Api, RELEASE, driver);
  const writesOf = (each: PackedRecord) => [
    write(JSON_TYPE, JSON.stringify(history.holderOf(each))),
    write(PROTOBUF, inProtobuf(each)),
  ];

  test('a record is read alike from JSON and from protobuf', () => {
    expect(writesOf(record).map((call) => recordIn(history, call))).toEqual([record, record]);
  });

  test.each(['password', 'sh.helm.release.v1.web-2.v1', 'sh.helm.release.v1.web.v1.v1'])(
    "%s is none of the release's records",
    (name) => {
      expect(writesOf(packed(name)).map((call) => recordIn(history, call))).toEqual([undefined, undefined]);
    },
  );

  test.each([
    ['no body', write(JSON_TYPE)],
    ['broken JSON', write(JSON_TYPE, '{"data": hunter2')],
    ['JSON with no metadata', write(JSON_TYPE, '{}')],
    ['another encoding', write('application/cbor', Buffer.from([0xd9, 0xd9, 0xf7]))],
    ['protobuf with no object', write(PROTOBUF, 'k8s\0')],
    ['JSON that is called protobuf', write(PROTOBUF, '{"metadata":{"name":"a"}}')],
  ])('a write with %s stops the Job, and is not quoted', (_, call) => {
    const message = 'Helm has sent a Secret or a ConfigMap that the runner cannot read';
    expect(() => recordIn(history, call)).toThrow(expect.objectContaining({ reason: 'Unsupported', message }));
  });

  test('Helm is shown an amended record, alone or in a list, and the others as they are', () => {
    const [own, other] = [record, packed('sh.helm.release.v1.web.v2')].map((each) => history.holderOf(each));
    const amendments = [
      { name: record.name, manifest: 'shown' },
      { name: record.name, labels: { good: '1' } },
    ];
    const shown = (answer: object) => JSON.parse(withAmendments(history, JSON.stringify(answer), amendments));
    const seen = history.recordIn(shown(own));

    expect([unpack(seen).manifest, seen.labels]).toEqual(['shown', { ...record.labels, good: '1' }]);
    expect(shown({ kind: 'List', items: [own, other] })).toEqual({ kind: 'List', items: [shown(own), other] });
  });

  test('a record that Helm writes back has its new status, and the manifest that was stored', async () => {
    const written = packed(record.name, 'shown', 'superseded');
    const call = await withStoredManifest(history, write(PROTOBUF, inProtobuf(written)), written);
    expect(unpack(recordIn(history, call))).toMatchObject({ manifest: 'stored', info: { status: 'superseded' } });
  });
});
