import { keyOf } from './key.js';
import { ANNOTATION, FINALIZER, LATEST } from './names.js';
import type { ConfigSpec, Spec } from './spec/spec.js';
import { readRecord } from './status/record.js';
import type { Condition, Place, ProposedPlan, Status } from './status/status.js';

export interface HelmChart {
  metadata: {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
    generation: number;
    creationTimestamp: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
  };
  spec: Spec;
  status?: Status;
}

export interface Annotated {
  annotations?: Record<string, string>;
}

export interface HelmChartConfig {
  metadata: Annotated & { name: string; namespace: string; resourceVersion: string };
  spec?: ConfigSpec;
}

/** Where the spec asks for the release to be. */
export function placeOf({ metadata, spec }: HelmChart): Place {
  return { name: spec.releaseName || metadata.name, namespace: spec.targetNamespace || metadata.namespace };
}

/** Whether the HelmChart has deployed that release and still answers for it. */
export function owns(chart: HelmChart, release: Place): boolean {
  const isManaged = chart.metadata.finalizers?.includes(FINALIZER) ?? false;
  const { release: deployed } = readRecord(chart);
  return isManaged && !!deployed?.digest && keyOf(deployed) === keyOf(release);
}

/** Whether the HelmChart takes the release over once `predecessor` is deleted, as it does after a rename. */
export function succeeds(chart: HelmChart, predecessor: Place, release: Place): boolean {
  const { name, namespace, deletionTimestamp } = chart.metadata;
  const isSibling = namespace === predecessor.namespace && name !== predecessor.name;
  return isSibling && !deletionTimestamp && keyOf(placeOf(chart)) === keyOf(release);
}

export function looksForDrift({ driftPolicy = 'Ignore' }: Pick<Spec, 'driftPolicy'>): boolean {
  return driftPolicy !== 'Ignore';
}

export function isReady(chart: HelmChart): boolean {
  return currentCondition(chart, 'Ready')?.status === 'True';
}

/** Why the chart is held, if it is. */
export function holdOn({ metadata }: HelmChart): string | undefined {
  const why = metadata.annotations?.[ANNOTATION.hold];
  return why === undefined ? undefined : holdReason(why);
}

/** The reason of a hold as it is shown, given the annotation's value. */
export function holdReason(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(0, 200) || 'no reason was given';
}

export function conditionIn(status: Status | undefined, type: string): Condition | undefined {
  return status?.conditions?.find((each) => each.type === type);
}

/** The keys of the HelmCharts in its `dependsOn`. */
export function dependenciesOf({ metadata, spec }: HelmChart): string[] {
  return (spec.dependsOn ?? []).map(({ name, namespace }) =>
    keyOf({ name, namespace: namespace || metadata.namespace }),
  );
}

/** The rollback that its annotation asks for, as an attempt records it. */
export function requestedRollback({ metadata }: HelmChart): string | undefined {
  return metadata.annotations?.[ANNOTATION.rollback]?.trim().slice(0, 64) || undefined;
}

/** Whether its `run` annotation asks for a range to be resolved again. Any other keeps the version. */
export function asksForLatest({ metadata }: HelmChart): boolean {
  return !!metadata.annotations?.[ANNOTATION.run]?.trimStart().startsWith(LATEST);
}

export function approves({ metadata }: HelmChart, plan: ProposedPlan): boolean {
  return metadata.annotations?.[ANNOTATION.approve]?.trim() === plan.id;
}

/** Who has written the `approve` annotation, if they have said so. */
export function approverOf({ metadata }: HelmChart): string | undefined {
  return metadata.annotations?.[ANNOTATION.approvedBy]?.replace(/\s+/g, ' ').trim().slice(0, 253) || undefined;
}

/** A manifest that goes to several clusters has one for each. */
export function advanceApprovalsIn({ metadata }: HelmChart): string[] {
  return metadata.annotations?.[ANNOTATION.approveRisks]?.split(/[\s,]+/).filter(Boolean) ?? [];
}

/** A condition that is about the spec as it is now. */
export function currentCondition({ metadata, status }: HelmChart, type: string): Condition | undefined {
  return status?.conditions?.find((each) => each.type === type && each.observedGeneration === metadata.generation);
}
