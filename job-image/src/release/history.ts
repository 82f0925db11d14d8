/** A release's revisions, read from where Helm stores them. That costs a few requests instead of a Helm process. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Place } from '../../../src/api/status.js';
import type { ChartMetadata } from '../chart/origin.js';
import { unless } from '../io/api-error.js';
import type { Api, Metadata } from '../io/api.js';

export interface Revision {
  number: number;
  status: string;
  labels: Record<string, string>;
  metadata: Metadata;
}

/** The fields of Helm's record that the runner reads. */
export interface ReleaseRecord {
  chart: {
    metadata: ChartMetadata;
    templates?: ChartFile[] | null;
    files?: ChartFile[] | null;
    values?: unknown;
  };
  info: { status: string; description?: string; first_deployed?: string; last_deployed?: string };
  /** The values that it was given. */
  config?: object;
  manifest?: string;
  hooks?: Hook[];
  /** Helm 4 writes `ssa` here if it applied the revision server-side. */
  apply_method?: string;
}

export interface ChartFile {
  name: string;
  data: string | null;
}

export interface Hook {
  manifest: string;
  events?: string[];
  last_run?: { started_at?: string; phase?: string };
}

/** The Secret or ConfigMap of a revision. */
interface Holder {
  metadata: Metadata;
  data: { release: string };
}

export class History {
  readonly #api: Api;
  readonly #path: string;
  readonly #name: string;
  /** Helm encodes the record in base64, and a Secret does so again. */
  readonly #encoding: 'base64' | 'utf8';
  readonly #records = new WeakMap<Revision, Promise<ReleaseRecord>>();

  /** `driver` is Helm's: `secret` or `configmap`. */
  constructor(api: Api, { name, namespace }: Place, driver = 'secret') {
    this.#api = api;
    this.#path = `/api/v1/namespaces/${namespace}/${driver}s`;
    this.#encoding = driver === 'secret' ? 'base64' : 'utf8';
    this.#name = name;
  }

  /** Newest first. */
  async list(): Promise<Revision[]> {
    const selector = encodeURIComponent(`owner=helm,name=${this.#name}`);
    return (await this.#api.listMetadata(`${this.#path}?labelSelector=${selector}`))
      .map((metadata) => {
        const { labels = {} } = metadata;
        return { number: Number(labels.version), status: labels.status ?? 'unknown', labels, metadata };
      })
      .sort((a, b) => b.number - a.number);
  }

  read(revision: Revision): Promise<ReleaseRecord> {
    const record = this.#records.get(revision) ?? this.#get(revision).then((holder) => this.#decode(holder));
    this.#records.set(revision, record);
    return record;
  }

  /** What Helm would have written if it had been given the time. The revision's objects are not touched. */
  async markFailed(revision: Revision, description: string): Promise<void> {
    const holder = await this.#get(revision);
    const record = this.#decode(holder);
    const data = this.#encode({ ...record, info: { ...record.info, status: 'failed', description } });
    // At the version that was judged: a Helm that has written since is alive.
    const metadata = { ...holder.metadata, resourceVersion: revision.metadata.resourceVersion };
    await this.#put({ ...holder, metadata, data }, { status: 'failed' });
  }

  /** Runs `step` while the revision seems to have this manifest. Helm deletes by the stored manifest alone. */
  async withManifest<T>(revision: Revision, manifest: string, step: () => Promise<T>): Promise<T> {
    const original = (await this.read(revision)).manifest;
    const store = async (text: string | undefined): Promise<void> => {
      const holder = await this.#get(revision);
      // After a reinstall, the name is that of another revision.
      if (holder.metadata.uid !== revision.metadata.uid) return;
      await this.#put({ ...holder, data: this.#encode({ ...this.#decode(holder), manifest: text }) });
    };
    await store(manifest);
    try {
      return await step();
    } finally {
      // Helm may have pruned the revision, or uninstalled the release.
      await store(original).catch(unless(404));
    }
  }

  async label(revision: Revision, labels: Record<string, string>): Promise<void> {
    await this.#put(await this.#get(revision), labels);
  }

  delete({ metadata }: Revision): Promise<void> {
    return this.#api.delete(`${this.#path}/${metadata.name}`);
  }

  #get({ metadata }: Revision): Promise<Holder> {
    return this.#api.get<Holder>(`${this.#path}/${metadata.name}`);
  }

  /** An update and not a patch, so that the Job's account needs no right that Helm does not. */
  #put({ metadata, ...rest }: Holder, labels: Record<string, string> = {}): Promise<void> {
    const holder = { ...rest, metadata: { ...metadata, labels: { ...metadata.labels, ...labels } } };
    return this.#api.replace(`${this.#path}/${metadata.name}`, holder);
  }

  #decode({ data }: Holder): ReleaseRecord {
    const gzipped = Buffer.from(Buffer.from(data.release, this.#encoding).toString(), 'base64');
    return JSON.parse(gunzipSync(gzipped).toString()) as ReleaseRecord;
  }

  #encode(record: ReleaseRecord): Holder['data'] {
    return { release: Buffer.from(packed(record)).toString(this.#encoding) };
  }
}

/** As tightly as Helm packs it, or a record near the size limit would no longer fit. */
export function packed(record: ReleaseRecord): string {
  return gzipSync(JSON.stringify(record), { level: 9 }).toString('base64');
}
