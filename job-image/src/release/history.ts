/** A release's revisions, read from where Helm stores them. That costs a few requests instead of a Helm process. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Place } from '../../../src/api/status.js';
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
    metadata: { name: string; version: string; appVersion?: string };
    templates?: ChartFile[] | null;
    files?: ChartFile[] | null;
    values?: unknown;
  };
  info: { status: string; description?: string };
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
  last_run?: { started_at?: string; phase?: string };
}

export class History {
  readonly #api: Api;
  readonly #path: string;
  readonly #name: string;
  /** Helm encodes the record in base64, and a Secret does so again. */
  readonly #encoding: 'base64' | 'utf8';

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

  async read({ metadata }: Revision): Promise<ReleaseRecord> {
    const { data } = await this.#api.get<{ data: { release: string } }>(`${this.#path}/${metadata.name}`);
    const gzipped = Buffer.from(Buffer.from(data.release, this.#encoding).toString(), 'base64');
    return JSON.parse(gunzipSync(gzipped).toString()) as ReleaseRecord;
  }

  /** What Helm would have written if it had been given the time. The revision's objects are not touched. */
  async markFailed(revision: Revision, description: string): Promise<void> {
    const record = await this.read(revision);
    const failed = { ...record, info: { ...record.info, status: 'failed', description } };
    const release = Buffer.from(gzipSync(JSON.stringify(failed)).toString('base64')).toString(this.#encoding);
    const { name, resourceVersion } = revision.metadata;
    await this.#api.merge(`${this.#path}/${name}`, {
      metadata: { resourceVersion, labels: { status: 'failed' } },
      data: { release },
    });
  }

  async label({ metadata }: Revision, labels: Record<string, string>): Promise<void> {
    const { name, resourceVersion } = metadata;
    await this.#api.merge(`${this.#path}/${name}`, { metadata: { resourceVersion, labels } });
  }
}
