/** Helm's records as they pass through the gate. */
import Pbf from 'pbf';
import type { Call } from '../io/endpoint.js';
import { Failure } from '../io/failure.js';
import type { History, Holder } from '../release/record/history.js';
import { amended, type Amendment, type PackedRecord } from '../release/record/record.js';

const PROTOBUF = 'application/vnd.kubernetes.protobuf';
/** "k8s" and a zero. */
const MAGIC_BYTES = 4;
/** The numbers of the fields in Kubernetes' messages. A Secret and a ConfigMap have the same. */
const FIELD = { raw: 2, metadata: 1, data: 2, name: 1, labels: 11, key: 1, value: 2 };

/** The record that a write to the holders' collection carries. Undefined if it is another Secret or ConfigMap. */
export function recordIn(history: History, { headers, body = Buffer.alloc(0) }: Call): PackedRecord | undefined {
  try {
    const isProtobuf = headers['content-type']?.startsWith(PROTOBUF);
    const record = isProtobuf ? decoded(body) : history.recordIn(JSON.parse(body.toString()) as Holder);
    return history.holds(record.name) ? record : undefined;
  } catch {
    throw new Failure('Helm has sent a Secret or a ConfigMap that the runner cannot read', 'Unsupported');
  }
}

/** A holder, or a list of them, as Helm is to see it. */
export function withAmendments(history: History, json: string, amendments: Amendment[]): string {
  const amend = (holder: Holder): Holder => {
    const own = amendments.filter(({ name }) => name === holder.metadata.name);
    return own.length > 0 ? history.holderOf(own.reduce(amended, history.recordIn(holder)), holder) : holder;
  };
  const answer = JSON.parse(json) as Holder & { items?: Holder[] };
  return JSON.stringify(answer.items ? { ...answer, items: answer.items.map(amend) } : amend(answer));
}

/** Helm writes back what it has read. This puts the stored manifest in the place of the one that it was shown. */
export async function withStoredManifest(history: History, call: Call, record: PackedRecord): Promise<Call> {
  const stored = (await history.list()).find(({ metadata }) => metadata.name === record.name);
  if (!stored) return call;
  const { manifest } = await history.read(stored);
  return carrying(history, call, amended(record, { manifest }));
}

/** The same write, of this record. */
export function carrying(history: History, call: Call, record: PackedRecord): Call {
  const body = Buffer.from(JSON.stringify(history.holderOf(record)));
  return { ...call, headers: { ...call.headers, 'content-type': 'application/json' }, body };
}

function decoded(body: Buffer): PackedRecord {
  const [object = fail()] = fieldsOf(body.subarray(MAGIC_BYTES), FIELD.raw);
  const [metadata = fail()] = fieldsOf(object, FIELD.metadata);
  const text = (message: Buffer, field: number): string => fieldsOf(message, field)[0]?.toString() ?? '';
  const map = (message: Buffer, field: number): Record<string, string> =>
    Object.fromEntries(fieldsOf(message, field).map((entry) => [text(entry, FIELD.key), text(entry, FIELD.value)]));
  const { release = '' } = map(object, FIELD.data);
  return { name: text(metadata, FIELD.name), labels: map(metadata, FIELD.labels), release };
}

function fieldsOf(message: Buffer, wanted: number): Buffer[] {
  return new Pbf(message).readFields<Buffer[]>((field, found, reader) => {
    if (field === wanted) found.push(reader.readBytes() as Buffer);
  }, []);
}

function fail(): never {
  throw new Error('a field is missing');
}
