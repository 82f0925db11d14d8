/** Asks the controller for something, by annotating a HelmChart. */
import { holdOn, type HelmChart } from '../../api/chart.js';
import { ANNOTATION, LATEST } from '../../api/names.js';
import { ACTIONS } from '../../api/runner/actions.js';
import { counts } from '../../api/status/changes.js';
import { readRecord } from '../../api/status/record.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import { getChart, refuseIfDeleted } from './lookup.js';
import { pendingPlan, phaseOf, whyNoPlan } from './phase.js';

export interface RequestResult {
  /** The HelmChart with its new annotations. */
  chart: HelmChart;
  /** What was done, such as "run requested". */
  summary: string;
}

/** Approves the pending plan. With an `id`, it refuses any other plan. */
export async function approvePlan(cluster: Cluster, ref: Ref, id?: string): Promise<RequestResult> {
  // A proxy in front of the cluster may not pass the question on. The approval is then unnamed.
  const approver = await cluster.whoAmI().catch(() => undefined);
  const chart = await getChart(cluster, ref);
  const { name, resourceVersion } = chart.metadata;
  const plan = pendingPlan(chart);
  if (!plan) throw new Error(whyNoPlan(chart));
  if (id && id !== plan.id) throw new Error(`the pending plan of ${name} is ${plan.id}, not ${id}: read its diff`);

  const metadata = {
    resourceVersion,
    annotations: { [ANNOTATION.approve]: plan.id, [ANNOTATION.approvedBy]: approver ?? null },
  };
  const approved = await cluster.charts.merge(ref, { metadata }).catch((error: unknown) => {
    throw hasCode(error, 409) ? new Error(`${name} changed just now, so nothing was approved: try again`) : error;
  });
  return { chart: approved, summary: `plan ${plan.id} approved: ${counts(plan)}` };
}

export async function requestRun(cluster: Cluster, ref: Ref, { latest }: { latest?: boolean }): Promise<RequestResult> {
  const chart = await getChart(cluster, ref);
  refuseIfDeleted(chart);
  if (phaseOf(chart).reason === 'Ignored') throw new Error(`${ref.name} is ignored, so nothing would run`);
  if (holdOn(chart)) throw new Error(`${ref.name} is held, so nothing would run: use "resume" first`);
  const value = `${latest ? `${LATEST}@` : ''}${new Date().toISOString()}`;
  return { chart: await annotate(cluster, ref, { [ANNOTATION.run]: value }), summary: 'run requested' };
}

/** Without a `revision`, the rollback goes to the last good revision before the newest. */
export async function requestRollback(
  cluster: Cluster,
  ref: Ref,
  options: { revision?: number; hold?: boolean },
): Promise<RequestResult> {
  const chart = await getChart(cluster, ref);
  const { name } = chart.metadata;
  refuseIfDeleted(chart);
  if (phaseOf(chart).reason === 'Ignored') throw new Error(`${name} is ignored, so nothing would roll back`);
  if (!readRecord(chart).release?.digest) throw new Error(`${name} has never deployed, so it cannot roll back`);
  const revision = options.revision ?? lastGoodRevision(chart);

  // The controller acts only when the annotation changes, so the time lets the same revision be requested again.
  const annotations = {
    [ANNOTATION.rollback]: `${revision}@${new Date().toISOString()}`,
    ...(options.hold && { [ANNOTATION.hold]: holdOn(chart) ?? `rolled back to revision ${revision}` }),
  };
  return { chart: await annotate(cluster, ref, annotations), summary: `rollback to revision ${revision} requested` };
}

export async function holdChart(
  cluster: Cluster,
  ref: Ref,
  reason = `held by hand at ${new Date().toISOString()}`,
): Promise<RequestResult> {
  refuseIfDeleted(await getChart(cluster, ref));
  return { chart: await annotate(cluster, ref, { [ANNOTATION.hold]: reason }), summary: 'held' };
}

export async function resumeChart(cluster: Cluster, ref: Ref): Promise<RequestResult> {
  const { metadata } = await getChart(cluster, ref);
  const summary = metadata.annotations?.[ANNOTATION.hold] === undefined ? 'was not held' : 'resumed';
  return { chart: await annotate(cluster, ref, { [ANNOTATION.hold]: null }), summary };
}

/** A null removes the annotation. */
function annotate({ charts }: Cluster, ref: Ref, annotations: Record<string, string | null>): Promise<HelmChart> {
  return charts.merge(ref, { metadata: { annotations } });
}

function lastGoodRevision(chart: HelmChart): number {
  const { name } = chart.metadata;
  const { attempt, release } = readRecord(chart);
  // The running Job may add a revision before the rollback begins.
  if (attempt && !attempt.outcome && ACTIONS[attempt.action].changesRelease)
    throw new Error(
      `a Job is changing the release of ${name}, so name a REVISION. The deployed one is ${release?.revision ?? 'unknown'}`,
    );
  if (!release?.previousRevision)
    throw new Error(`no earlier good revision of ${name} is known, so name a REVISION from "helm history"`);
  return release.previousRevision;
}
