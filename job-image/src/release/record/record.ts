/** Helm's record of a revision, and how it is packed. All of this is pure. */
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ChartMetadata } from '../../chart/origin.js';
import { Failure } from '../../io/failure.js';

/** The fields that the runner reads. */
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

/** What a Secret or a ConfigMap says of a revision. */
export interface PackedRecord {
  name: string;
  labels: Record<string, string>;
  /** Gzipped JSON, in base64. */
  release: string;
}

/** How Helm is to see a stored revision. */
export interface Amendment {
  /** That of its Secret or ConfigMap. */
  name: string;
  manifest?: string;
  labels?: Record<string, string>;
  /** Why it counts as failed, although it is stored as pending. */
  failure?: string;
}

export function unpack({ name, release }: PackedRecord): ReleaseRecord {
  try {
    const record = JSON.parse(gunzipSync(Buffer.from(release, 'base64')).toString()) as Partial<ReleaseRecord>;
    if (record.chart?.metadata && record.info) return record as ReleaseRecord;
  } catch {
    // The parser's own error would quote the text, which may be a Secret's.
  }
  throw new Failure(`Helm's record ${name} cannot be read`, 'HelmFailed');
}

export function amended(packed: PackedRecord, { manifest, labels, failure }: Omit<Amendment, 'name'>): PackedRecord {
  const labelled = { ...packed, labels: { ...packed.labels, ...labels, ...(failure && { status: 'failed' }) } };
  if (manifest === undefined && !failure) return labelled;
  const record = unpack(packed);
  const info = failure ? { ...record.info, status: 'failed', description: failure } : record.info;
  const json = JSON.stringify({ ...record, info, manifest: manifest ?? record.manifest });
  // As tightly as Helm packs it, or a record near the size limit would no longer fit.
  return { ...labelled, release: gzipSync(json, { level: 9 }).toString('base64') };
}

/** Those that run before or after this kind of step, or in the tests. */
export function hooksOf(
  { hooks }: Pick<ReleaseRecord, 'hooks'>,
  step: 'install' | 'upgrade' | 'rollback' | 'delete' | 'test',
): Hook[] {
  return (hooks ?? []).filter(({ events }) => events?.some((event) => event === step || event.endsWith(`-${step}`)));
}
