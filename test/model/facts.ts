/** What invariants ask of the world and of a happening. */
import { owns, placeOf, type HelmChart } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { ANNOTATION, LABEL } from '../../src/api/names.js';
import type { Attempt } from '../../src/api/status/memory.js';
import type { Status } from '../../src/api/status/status.js';
import type { Decision } from '../../src/reconcile/decide/step.js';
import { attemptOf } from '../support/record.js';
import { all, inputsOf, type Chart, type Happening, type Revision, type World } from './world.js';

/** Each check returns what is wrong, if anything is. */
export type Verdict = string | false | undefined;
export interface Invariant {
  after?: (happening: Happening) => Verdict;
  /** Once some faults have lasted for a while. */
  whenStuck?: (slotsHeld: number) => Verdict;
  whenSettled?: (slotsHeld: number) => Verdict;
}

export function isReady({ metadata, status: own }: HelmChart, status = own): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && ready.observedGeneration === metadata.generation;
}

export function reasonOf({ status }: Pick<HelmChart, 'status'>): string | undefined {
  return status?.conditions?.find(({ type }) => type === 'Ready')?.reason;
}

/**
 * All that the user can change to ask for a Job. A Secret that is created again counts, since the model has none of
 * Helm's records, which would show that the release has that content.
 */
export function requestOf({ spec, metadata, secret }: Chart): string {
  return [inputsOf(spec), secret, metadata.annotations?.[ANNOTATION.run]].join();
}

/** What of that is written in the HelmChart. A Secret that rotates is no one's decision to end a rollback. */
export function writtenRequestOf(chart: HelmChart): string {
  return `${requestOf({ ...chart, secret: undefined })} ${!!chart.spec.valuesFrom}`;
}

/** The newest revision of the release that the spec names, unless it failed. */
export function revisionOf(world: World, chart: HelmChart): Revision | undefined {
  return world.releases.get(keyOf(placeOf(chart)))?.revisions.at(-1);
}

export function notApplied(world: World, chart: Chart): Verdict {
  const held = revisionOf(world, chart)?.inputs;
  const wanted = inputsOf(chart.spec, chart.secret);
  return held !== wanted && `${chart.metadata.name} is Ready for "${wanted}", but the release holds "${held}"`;
}

export function rivalsOwning(world: World, chart: HelmChart, release: Attempt['release']): HelmChart[] {
  return all(world, 'charts').filter((other) => other.metadata.uid !== chart.metadata.uid && owns(other, release));
}

/** Another HelmChart that names the release and is not deleted. The model has only one namespace. */
export function successorAmong(charts: HelmChart[], name: string, release: Attempt['release']): HelmChart | undefined {
  return charts.find(
    ({ metadata, spec }) => metadata.name !== name && !metadata.deletionTimestamp && spec.releaseName === release.name,
  );
}

export function needs({ spec }: HelmChart, { metadata }: HelmChart): boolean {
  return !!spec.dependsOn?.some(({ name }) => name === metadata.name);
}

/** Those of `charts` that depend on the chart, directly or through others of them. */
export function allDependents(chart: HelmChart, charts: HelmChart[]): HelmChart[] {
  const found = new Set(charts.filter((other) => needs(other, chart)));
  for (const each of found) for (const other of charts) if (needs(other, each)) found.add(other);
  return [...found];
}

/** The first name in `dependsOn` that is not a Ready HelmChart. */
export function unreadyDependency({ spec }: HelmChart, charts: HelmChart[]): string | undefined {
  const usable = charts.filter((chart) => isReady(chart) && !chart.metadata.deletionTimestamp);
  return spec.dependsOn?.find(({ name }) => !usable.some(({ metadata }) => metadata.name === name))?.name;
}

/** The UID of the HelmChart whose check has just found another chart. */
export function outdatedIn(happening: Happening): string | undefined {
  if (happening.kind !== 'HelmEnded' || happening.report.kind !== 'Checked' || !happening.report.outdated)
    return undefined;
  return happening.run.pod.metadata.labels?.[LABEL.chartUid];
}

export function statusWrite(happening: Happening): { chart: Chart; status: Status } | undefined {
  if (happening.kind !== 'Wrote' || happening.step.kind !== 'SetStatus' || !happening.chart) return undefined;
  return { chart: happening.chart, status: happening.step.status };
}

/** The rollback whose success a write records. The same write may begin the next attempt. */
export function recordedRollback(happening: Happening): Attempt | undefined {
  const ended = happening.kind === 'Wrote' && statusWrite(happening) ? happening.decision.ended : undefined;
  return ended?.action === 'Rollback' && ended.outcome?.result === 'Succeeded' ? ended : undefined;
}

export function attemptBegunBy({ steps }: Decision): Attempt | undefined {
  if (!steps.some(({ kind }) => kind === 'CreateJob')) return undefined;
  return attemptOf(steps.find((step) => step.kind === 'SetStatus')?.status);
}

/** The attempt that a write begins, unlike one that it carries on or recovers from a Job. */
export function newAttempt(happening: Happening): { chart: Chart; attempt: Attempt } | undefined {
  const { chart } = statusWrite(happening) ?? {};
  const attempt = chart && happening.kind === 'Wrote' && attemptBegunBy(happening.decision);
  return chart && attempt ? { chart, attempt } : undefined;
}
