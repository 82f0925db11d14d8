/** How the release stands once an action is over, for status. */
import { DEFAULT_MAX_HISTORY } from '../../../src/api/runner/helm-arguments.js';
import type { DeployedRevision, Standing } from '../../../src/api/runner/outcome.js';
import { originOf } from '../chart/origin.js';
import { isWorkload, objectsIn } from '../objects/manifest.js';
import type { ReleaseContext } from './context.js';
import { isOurs, owningRevision } from './ownership.js';
import type { Revision, Stored } from './record/history.js';
import { isMarkedGood } from './record/marks.js';
import { prunable } from './record/revisions.js';

export async function standingOf(context: ReleaseContext, revisions: Revision[]): Promise<Standing> {
  const { request, history } = context;
  const revision = owningRevision(revisions);
  const standing = { owned: isOurs(revision, request), partlyApplied: revisions[0]?.status === 'failed' || undefined };
  if (!standing.owned || revision?.status !== 'deployed') return standing;
  const previousRevision = revisions.slice(1).find(isMarkedGood)?.number;
  return { ...standing, deployed: { ...describeDeployed(context, await history.open(revision)), previousRevision } };
}

export function describeDeployed({ request, log }: ReleaseContext, { revision, record }: Stored): DeployedRevision {
  const { chart, manifest = '' } = record;
  const { version: chartVersion, commit } = originOf(chart.metadata);
  const workloads = objectsIn(manifest)
    .filter(isWorkload)
    .map(({ kind, metadata }) => `${kind} ${metadata.namespace || request.release.namespace}/${metadata.name}`)
    // A name that has a secret in it is left out.
    .filter((name) => log.redact(name) === name);
  return {
    revision: revision.number,
    chartVersion,
    appVersion: chart.metadata.appVersion,
    commit,
    workloads: workloads.length > 0 ? workloads : undefined,
  };
}

/** Deletes the revisions beyond `maxHistory`, and returns the others. */
export async function pruned({ request, history, log }: ReleaseContext, revisions: Revision[]): Promise<Revision[]> {
  const surplus = prunable(revisions, request.options.maxHistory ?? DEFAULT_MAX_HISTORY);
  await log.tryTo('prune old revisions', Promise.all(surplus.map((revision) => history.delete(revision))));
  return revisions.filter((revision) => !surplus.includes(revision));
}
