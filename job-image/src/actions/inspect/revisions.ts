/** What Helm's records say of a release's past, with no secret in it. This writes nothing, and runs no Helm. */
import type { ChangeCounts } from '../../../../src/api/runner/outcome.js';
import type { RunnerOptions, UninstallRequest } from '../../../../src/api/runner/request.js';
import { readOnly } from '../../gate/gate.js';
import { bodyOf } from '../../objects/manifest.js';
import { subjectOf, type Difference } from '../../plan/difference.js';
import type { Presentation } from '../../plan/present.js';
import type { ReleaseContext } from '../../release/context.js';
import { changedObjects, countChanges } from '../../release/record/comparison.js';
import type { Stored } from '../../release/record/history.js';
import { wasMadeByJob } from '../../release/record/marks.js';
import { hideSecretsOfRevisions } from '../../release/record/secrecy.js';
import { releaseContextOf, type World } from '../world.js';

export interface RecordQuery extends Pick<UninstallRequest, 'release' | 'hideValues'> {
  driver?: RunnerOptions['driver'];
}

export interface RevisionSummary {
  revision: number;
  /** Helm's word, such as `deployed` or `superseded`. */
  status: string;
  chartVersion: string;
  appVersion?: string;
  deployedAt?: string;
}

export interface RevisionDiff extends RevisionSummary, ChangeCounts {
  /** The revision that it replaced. Absent for an install. */
  from?: RevisionSummary;
  diffs: Presentation['diffs'];
}

/** Newest first. */
export async function listRevisions(query: RecordQuery, world: World): Promise<RevisionSummary[]> {
  const { history } = contextFor(query, world);
  return Promise.all((await history.list()).map(async (each) => summaryOf(await history.open(each))));
}

export async function diffRevision(query: RecordQuery, world: World, number: number): Promise<RevisionDiff> {
  const context = contextFor(query, world);
  const { history, log } = context;
  hideSecretsOfRevisions(context);
  const revisions = await history.list();
  const wanted = revisions.find((each) => each.number === number);
  const known = revisions.map((each) => each.number).join(', ') || 'none';
  if (!wanted) throw new Error(`there is no revision ${number}. The release has: ${known}`);

  // As Helm does, a rollback is compared with the newest revision, and an upgrade with the last that did not fail.
  const isRollback = !!(await history.read(wanted)).info.description?.startsWith('Rollback');
  const older = revisions.filter((each) => each.number < number);
  const base = older.find(({ status }) => isRollback || status !== 'failed');
  if (!base && (older.at(-1) ?? wanted).number > 1)
    throw new Error(`the revision that ${number} replaced is no longer stored. The release has: ${known}`);
  const [after, before] = await Promise.all([history.open(wanted), base && history.open(base)]);
  // A revision that was made by hand has copied the label that says which values are secret, so any of them may be.
  for (const { revision, record } of query.hideValues ? [after, before ?? after] : [])
    if (!wasMadeByJob(revision, revisions)) await log.hideValues([record.config ?? {}]);
  const isInstall = base?.status === 'uninstalled';

  const { unifiedDiff } = await import('../../plan/diff.js');
  const redact = (text: string): string => log.redact(text);
  const changed = changedObjects(isInstall ? undefined : before?.record, after.record, query.release.namespace);
  const diffs = changed.map((sides) => {
    const [old, next] = [sides.before, sides.after].map((each) => each && bodyOf(each));
    const difference: Difference = { action: !old ? 'Add' : next ? 'Change' : 'Remove', before: old, after: next };
    return {
      action: difference.action,
      object: redact(subjectOf(difference)),
      text: redact(unifiedDiff(difference, redact)),
    };
  });
  return {
    ...summaryOf(after),
    from: before && !isInstall ? summaryOf(before) : undefined,
    ...countChanges(changed),
    diffs,
  };
}

/** It is that of a Job which works from the record alone, with no way to write. */
function contextFor({ release, driver, hideValues }: RecordQuery, world: World): ReleaseContext {
  const unused = { chart: release, labels: {}, timeoutSeconds: 0, defaultDeletionPolicy: 'Orphan' } as const;
  const request: UninstallRequest = { action: 'Uninstall', release, hideValues, options: { driver }, ...unused };
  return releaseContextOf(request, { ...world, endpoint: readOnly(world.endpoint) });
}

function summaryOf({ revision: { number, status }, record: { chart, info } }: Stored): RevisionSummary {
  const { version, appVersion } = chart.metadata;
  return {
    revision: number,
    status,
    chartVersion: version,
    appVersion: appVersion || undefined,
    deployedAt: info.last_deployed,
  };
}
