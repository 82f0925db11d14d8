/** The little that is kept of a workload and of a Helm record, and what the step from one version to the next tells. */
import { createHash } from 'node:crypto';
import { LABEL } from '../api/names.js';
import type { WorkloadKind } from '../api/runner/request.js';
import type { Release } from '../api/status/record.js';
import type { V1ObjectMeta } from '../kube/types.js';
import { standingOf, type RawWorkload, type Standing } from './kstatus.js';

/** What its own controller and kubectl keep there. */
const BOOKKEEPING = /^(deployment\.kubernetes\.io|kubectl\.kubernetes\.io)\/|^deprecated\.daemonset\./;

export interface Workload {
  /** The version changes only with the rest of this, so that a busy workload does not keep its HelmChart busy. */
  metadata: { namespace: string; name: string; resourceVersion: string };
  kind: WorkloadKind;
  /** The key of the release that Helm's annotations name. */
  release: string;
  /** Absent if all is well. */
  lack?: string;
  /** Set while the lack is that of an ordinary rollout, to when that last made progress. */
  rollingSince?: number;
  /** Set if it should have pods, and none is available. */
  isDown?: true;
  /** Changes with each new goal that its controller is given. */
  target: string;
  /** How many pods it had when all was last well. */
  served: number;
  /** A digest of what an edit can change, but for the number of replicas. */
  content: string;
  replicas?: number;
  helmWroteAt?: string;
  /** If this version is from an edit that was neither Helm's nor an autoscaler's: whose. */
  editor?: string;
}

export interface HelmRecord {
  metadata: { namespace: string; name: string; resourceVersion: string };
  release: string;
  revision: number;
  status: string;
  /** Of the inputs that a Job has deployed, in this revision or in one whose labels it has copied. */
  digest?: string;
  /** These two are from the same labels: the Job, and the namespace of its HelmChart. */
  job?: string;
  chartNamespace?: string;
  /** Whether a Job made this very revision. A person's Helm only copies the labels. */
  isMarked: boolean;
}

export function nameOfWorkload({ kind, metadata }: Workload): string {
  return `${kind} ${metadata.namespace}/${metadata.name}`;
}

/** A chart may name a workload after a secret value. The runner lists only the names that have none in them. */
export function shownName(workload: Workload, release: Release | undefined, hasSecretValues: boolean): string {
  const name = nameOfWorkload(workload);
  const isSafe = !hasSecretValues || release?.workloads?.includes(name);
  return isSafe ? name : `${workload.kind} ${workload.metadata.namespace}/[redacted]`;
}

export function isDeployed({ status }: HelmRecord): boolean {
  return status === 'deployed';
}

export function summarizeWorkload(
  kind: WorkloadKind,
  raw: RawWorkload,
  before: Workload | undefined,
  now: number,
): Workload {
  const { namespace = '', name = '', generation, labels, annotations = {} } = raw.metadata ?? {};
  const { replicas, ...spec } = (raw.spec ?? {}) as { replicas?: number };
  const own = Object.entries(annotations).filter(([key]) => !BOOKKEEPING.test(key));
  const standing = standingOf(kind, raw);
  const { wanted } = standing;
  const summary = {
    kind,
    release: `${annotations['meta.helm.sh/release-namespace']}/${annotations['meta.helm.sh/release-name']}`,
    lack: standing.lack,
    isDown: (wanted > 0 && standing.available === 0) || undefined,
    target: `${generation} ${wanted}`,
    served: standing.lack ? (before?.served ?? 0) : wanted,
    content: short([spec, labels, own]),
    replicas,
    helmWroteAt: lastWriteOfHelm(raw.metadata),
  };

  const isNewTarget = before ? before.target !== summary.target : standing.isUpdating || isNew(raw, now);
  const progressedAt = isNewTarget ? now : lastProgress(before, summary.lack, now);
  // While no pod serves, a new size or template is no progress.
  const since = before?.isDown && summary.isDown ? before.rollingSince : progressedAt;
  const rollingSince = isOrdinary(standing, summary.served) ? since : undefined;
  const editor = before && editorOf(before, summary, raw.metadata ?? {});
  return {
    metadata: { namespace, name, resourceVersion: short([summary, rollingSince]) },
    ...summary,
    rollingSince,
    editor,
  };
}

export function summarizeRecord({ metadata = {} }: { metadata?: V1ObjectMeta }): HelmRecord {
  const { namespace = '', name = '', labels = {} } = metadata;
  const isMarked = parseInt(labels[LABEL.revision] ?? '') === Number(labels.version);
  const {
    status = 'unknown',
    [LABEL.digest]: digest,
    [LABEL.job]: job,
    [LABEL.chartNamespace]: chartNamespace,
  } = labels;
  return {
    metadata: { namespace, name, resourceVersion: `${status} ${isMarked} ${digest} ${job}` },
    release: `${namespace}/${labels.name}`,
    revision: Number(labels.version),
    status,
    digest,
    job,
    chartNamespace,
    isMarked,
  };
}

function lastWriteOfHelm({ managedFields = [] }: V1ObjectMeta = {}): string | undefined {
  return managedFields
    .flatMap(({ manager, time }) => (manager === 'helm' ? String(time) : []))
    .sort()
    .at(-1);
}

/** Undefined unless a rollout was under way. */
function lastProgress(before: Workload | undefined, lack: string | undefined, now: number): number | undefined {
  return before?.rollingSince && (before.lack === lack ? before.rollingSince : now);
}

/** Whether a rollout can explain what the workload lacks. */
function isOrdinary({ lack, hasFailed, available, wanted, spare }: Standing, served: number): boolean {
  return !!lack && !hasFailed && available >= Math.min(served, wanted) - spare;
}

/** A new StatefulSet's status says nothing of that. */
function isNew({ metadata }: RawWorkload, now: number): boolean {
  return now - new Date(metadata?.creationTimestamp ?? 0).getTime() < 60_000;
}

function editorOf(
  before: Workload,
  after: Pick<Workload, 'content' | 'replicas' | 'helmWroteAt'>,
  { managedFields = [] }: V1ObjectMeta,
): string | undefined {
  // Helm's entry may also go, if an edit has taken all of its fields.
  if ((after.helmWroteAt ?? '') > (before.helmWroteAt ?? '')) return undefined;
  const others = managedFields.filter(({ manager, subresource }) => manager !== 'helm' && subresource !== 'status');
  const scaler = others.find(({ subresource }) => subresource === 'scale')?.manager;
  if (after.content === before.content) {
    if (after.replicas === before.replicas || (scaler && !scaler.startsWith('kubectl'))) return undefined;
    if (scaler) return scaler;
  }
  const newest = others.filter(({ time }) => time).sort((a, b) => String(b.time).localeCompare(String(a.time)))[0];
  return newest?.manager ?? 'someone';
}

function short(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('base64').slice(0, 12);
}
