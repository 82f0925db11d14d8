/** A release's revisions, read from where Helm stores them. That costs a few requests instead of a Helm process. */
import { gunzipSync } from 'node:zlib';
import type { Place } from '../../src/api/status.js';
import type { Api, Metadata } from './api.js';

export interface Revision {
  number: number;
  status: string;
  labels: Record<string, string>;
  metadata: Metadata;
}

/** The fields of Helm's record that the runner reads. */
export interface ReleaseRecord {
  chart: { metadata: { name: string; version: string; appVersion?: string } };
}

export class History {
  readonly #api: Api;
  readonly #path: string;
  readonly #name: string;

  constructor(api: Api, { name, namespace }: Place) {
    this.#api = api;
    this.#path = `/api/v1/namespaces/${namespace}/secrets`;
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
    // Helm encodes the record in base64, and the Secret does so again.
    const gzipped = Buffer.from(Buffer.from(data.release, 'base64').toString(), 'base64');
    return JSON.parse(gunzipSync(gzipped).toString()) as ReleaseRecord;
  }

  async label({ metadata }: Revision, labels: Record<string, string>): Promise<void> {
    const { name, resourceVersion } = metadata;
    await this.#api.merge(`${this.#path}/${name}`, { metadata: { resourceVersion, labels } });
  }
}
