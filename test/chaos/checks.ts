/** What must hold at the end. Each function returns its violations, in words. */
import { condition, type HelmChart } from '../support/helm-chart.js';
import type { World } from './world.js';

export function chartsNotReady(charts: HelmChart[]) {
  return charts.flatMap(({ metadata, status }) => {
    const ready = status && condition(status, 'Ready');
    if (ready?.status === 'True' && ready.observedGeneration === metadata.generation) return [];
    return `${metadata.name} is not Ready at generation ${metadata.generation}: ${JSON.stringify(ready)}`;
  });
}

/** Asks Helm, since status is the controller's own word. */
export async function staleReleases({ namespace }: World) {
  const violations: string[] = [];
  for (const { metadata, spec } of await namespace.list('helmcharts')) {
    const values = await namespace.helm('get', 'values', metadata.name, '--output=json').catch(String);
    if (values.trim() !== JSON.stringify(spec.set))
      violations.push(`${metadata.name} has the values ${values.trim()}, not ${JSON.stringify(spec.set)}`);
  }
  return violations;
}

export async function unfinishedReleases({ namespace, names }: World) {
  const revisions = (await namespace.list('secrets', '--selector=owner=helm')).map(({ metadata }) => metadata.labels);
  return names.flatMap((name) => {
    const statuses = revisions
      .filter((revision) => revision.name === name)
      .sort((a, b) => a.version - b.version)
      .map(({ status }) => status);
    const isFinished = statuses.at(-1) === 'deployed' && !statuses.some((status) => status.startsWith('pending'));
    return isFinished ? [] : `${name} has the revisions [${statuses.join(', ')}]`;
  });
}

export async function lostClaims({ namespace, names, firstClaims }: World) {
  const claims = (await namespace.list('persistentvolumeclaims')).map(({ metadata }) => metadata);
  const isKept = (name: string) =>
    claims.some(({ uid, deletionTimestamp }) => uid === firstClaims.get(name) && !deletionTimestamp);
  return names.filter((name) => !isKept(name)).map((name) => `${name} does not have its first claim`);
}
