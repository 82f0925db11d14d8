/** A release's revisions, read from where Helm stores them. That costs a few requests instead of a Helm process. */
import type { Place } from '../../../../src/api/status/status.js';
import type { Api, Metadata } from '../../io/api.js';
import { amended, unpack, type Amendment, type PackedRecord, type ReleaseRecord } from './record.js';

export interface Revision {
  number: number;
  status: string;
  labels: Record<string, string>;
  metadata: Metadata;
}

/** A revision with its content. */
export interface Stored {
  revision: Revision;
  record: ReleaseRecord;
}

/** The Secret or ConfigMap of a revision. */
export interface Holder {
  metadata: Partial<Metadata>;
  data?: { release?: string };
}

export class History {
  /** The collection that has the holders. */
  readonly path: string;
  /** It is awaited before anyone gets a revision's content. */
  onRead?: (stored: Stored) => Promise<void>;
  readonly #api: Api;
  readonly #name: string;
  /** Helm encodes the record in base64, and a Secret does so again. */
  readonly #encoding: 'base64' | 'utf8';
  /** By the holder's UID. */
  readonly #records = new Map<string, Promise<ReleaseRecord>>();

  /** `driver` is Helm's: `secret` or `configmap`. */
  constructor(api: Api, { name, namespace }: Place, driver = 'secret') {
    this.path = `/api/v1/namespaces/${namespace}/${driver}s`;
    this.#api = api;
    this.#encoding = driver === 'secret' ? 'base64' : 'utf8';
    this.#name = name;
  }

  /** Newest first. */
  async list(): Promise<Revision[]> {
    const selector = encodeURIComponent(`owner=helm,name=${this.#name}`);
    return (await this.#api.listMetadata(`${this.path}?labelSelector=${selector}`))
      .map((metadata) => {
        const { labels = {} } = metadata;
        return { number: Number(labels.version), status: labels.status ?? 'unknown', labels, metadata };
      })
      .sort((a, b) => b.number - a.number);
  }

  /** It is read once. Only `info` and the results of the hooks ever change. */
  read(revision: Revision): Promise<ReleaseRecord> {
    return this.#records.get(revision.metadata.uid) ?? this.readAgain(revision);
  }

  readAgain(revision: Revision): Promise<ReleaseRecord> {
    const reading = this.#get(revision).then(async (holder) => {
      const record = unpack(this.recordIn(holder));
      await this.onRead?.({ revision, record });
      return record;
    });
    this.#records.set(revision.metadata.uid, reading);
    return reading;
  }

  /** For a record that the gate has seen on its way to the API server. */
  remember({ revision, record }: Stored): void {
    this.#records.set(revision.metadata.uid, Promise.resolve(record));
  }

  async open(revision: Revision): Promise<Stored> {
    return { revision, record: await this.read(revision) };
  }

  /** What Helm would have written if it had been given the time. The revision's objects are not touched. */
  markFailed(revision: Revision, failure: string): Promise<void> {
    // At the version that was judged: a Helm that has written since is alive.
    return this.#store(revision, { failure }, revision.metadata.resourceVersion);
  }

  label(revision: Revision, labels: Record<string, string>): Promise<void> {
    return this.#store(revision, { labels });
  }

  delete({ metadata }: Revision): Promise<void> {
    return this.#api.delete(`${this.path}/${metadata.name}`);
  }

  /** Whether a holder of this name is one of the release's. */
  holds(name: string): boolean {
    return name.replace(/\.v\d+$/, '') === `sh.helm.release.v1.${this.#name}`;
  }

  recordIn({ metadata: { name = '', labels = {} }, data }: Holder): PackedRecord {
    return { name, labels, release: Buffer.from(data?.release ?? '', this.#encoding).toString() };
  }

  /** Without a holder to start from, it is the one that Helm would make. */
  holderOf({ name, labels, release }: PackedRecord, holder?: Holder): Holder {
    const type = this.#encoding === 'base64' ? { type: 'helm.sh/release.v1' } : {};
    const data = { release: Buffer.from(release).toString(this.#encoding) };
    return { ...(holder ?? type), metadata: { ...holder?.metadata, name, labels }, data };
  }

  #get({ metadata }: Revision): Promise<Holder> {
    return this.#api.get<Holder>(`${this.path}/${metadata.name}`);
  }

  /** An update and not a patch, so that the Job's account needs no right that Helm does not. */
  async #store(revision: Revision, amendment: Omit<Amendment, 'name'>, atVersion?: string): Promise<void> {
    const before = await this.#get(revision);
    const holder = this.holderOf(amended(this.recordIn(before), amendment), before);
    const metadata = { ...holder.metadata, resourceVersion: atVersion ?? holder.metadata.resourceVersion };
    await this.#api.replace(`${this.path}/${revision.metadata.name}`, { ...holder, metadata });
  }
}
