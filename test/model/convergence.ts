/** Where a HelmChart may be left once the faults have ended and every plan is approved. */
import { placeOf, type HelmChart } from '../../src/api/chart.js';
import { ANNOTATION } from '../../src/api/names.js';
import { attemptOf, recordOf } from '../support/record.js';
import { allDependents, isReady, notApplied, reasonOf, revisionOf, rivalsOwning } from './facts.js';
import type { Verdict } from './facts.js';
import { all, fetchChart, type World } from './world.js';

export function unconverged(world: World, chart: HelmChart): Verdict {
  const { metadata, spec, status } = chart;
  const reason = reasonOf(chart);
  const stuck = `${metadata.name} is left at ${reason}`;
  if (status?.observedGeneration !== metadata.generation) return `${stuck}, of an earlier generation`;
  // Deletions and rollbacks have rules of their own.
  if (metadata.deletionTimestamp || (reason === 'RolledBack' && !spec.ignore)) return undefined;
  if (isReady(chart)) return notApplied(world, chart) || (!spec.ignore && overlooked(world, chart));
  if (spec.ignore) return reason !== 'Ignored' && stuck;
  if (reason === 'ReleaseMoved') return status.release?.name === spec.releaseName && stuck;
  if (reason === 'ReleaseConflict' && rivalsOwning(world, chart, placeOf(chart)).length > 0) return undefined;
  return reason !== dependencyReason(chart, all(world, 'charts')) && !mayGiveUp(chart) && stuck;
}

function overlooked(world: World, chart: HelmChart): Verdict {
  const { metadata, spec, status } = chart;
  const rollback = metadata.annotations?.[ANNOTATION.rollback];
  if (rollback && rollback !== attemptOf(status)?.rollback)
    return `${metadata.name} has not seen its rollback annotation`;
  const { chartDigest } = fetchChart(world, spec.version);
  return (
    !!spec.interval && revisionOf(world, chart)?.chartDigest !== chartDigest && `${metadata.name} lacks ${chartDigest}`
  );
}

function dependencyReason(chart: HelmChart, charts: HelmChart[]): string | undefined {
  if (allDependents(chart, charts).some(({ metadata }) => metadata === chart.metadata)) return 'DependencyCycle';
  const names = charts.map(({ metadata }) => metadata.name);
  if (chart.spec.dependsOn?.some(({ name }) => !names.includes(name))) return 'DependencyMissing';
  // It also waits for what its dependencies depend on.
  const needs = (other: HelmChart) => allDependents(other, charts).some(({ metadata }) => metadata === chart.metadata);
  return charts.some((other) => needs(other) && !isReady(other)) ? 'DependencyNotReady' : undefined;
}

function mayGiveUp(chart: HelmChart): boolean {
  const { metadata, spec, status: { failures = 0 } = {} } = chart;
  const { attempt } = recordOf(chart.status);
  const reason = reasonOf(chart);
  if (attempt?.generation !== metadata.generation || attempt.outcome?.result !== 'Failed') return false;
  if (reason !== attempt.outcome.reason) return false;
  if (attempt.action === 'Rollback') return attempt.rollback === metadata.annotations?.[ANNOTATION.rollback];
  return (
    reason === 'ImmutableField' ||
    (spec.failurePolicy === 'abort' && (reason === 'WorkloadNotReady' || reason === 'HelmFailed')) ||
    failures > (spec.backOffLimit ?? Infinity)
  );
}
