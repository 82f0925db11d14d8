/** Looks for a newer chart and for drift. It never makes a revision: the controller starts an upgrade if one is due. */
import { isDeepStrictEqual } from 'node:util';
import type { ReleaseFinding } from '../../../src/api/status.js';
import { dryRun, isSameChart, lacksKind } from '../chart/render.js';
import { isLower } from '../chart/versions.js';
import { Failure } from '../failure.js';
import { checkDrift } from '../objects/drift.js';
import { wasMadeFrom } from '../release/decide.js';
import type { ReleaseRecord, Revision } from '../release/history.js';
import { reportRelease } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { lockOf } from '../release/recovery.js';
import { tryTo, warn, type Run } from '../run.js';
import { withdrawn } from './prepare.js';

export async function check(run: Run): Promise<void> {
  const { history, report, request } = run;
  const revisions = await history.list();
  const [latest] = revisions;
  if (!latest || latest.status === 'uninstalled') return found(run, 'Missing', 'uninstalled');
  if (lockOf(revisions, request, Date.now()).kind !== 'None')
    throw new Failure(`The release is ${latest.status}`, 'ReleaseLocked');
  await reportRelease(run);

  const own = revisions.find((each) => isOurs(each, request) && wasMadeFrom(each, revisions, request));
  const wanted = own && (await history.read(own));
  const held = await history.read(latest);
  // Drift comes first, so that a repository that is down does not keep it from being repaired.
  if (!wanted || !isEquivalent(latest, held, wanted))
    found(run, 'Changed', `revision ${latest.number} was not made from this HelmChart's spec`);
  else if ((request.options.driftPolicy ?? 'Ignore') !== 'Ignore')
    report.drift = await checkDrift(run, held.manifest ?? '');

  if (!wanted || !request.sourceMayMove) return;
  const looking = lookForAnotherChart(run, wanted.chart);
  if (!(await (report.drift ? tryTo(run, 'look for a newer chart', looking) : looking)))
    warn(run, 'SourceUnavailable', 'The check could not look for a newer chart. Its log has the cause.');
}

/** A person's revision with the same chart and values, as after a rollback and back, is no cause for an upgrade. */
function isEquivalent({ status }: Revision, held: ReleaseRecord, wanted: ReleaseRecord): boolean {
  return (
    status === 'deployed' && isSameChart(held.chart, wanted.chart) && isDeepStrictEqual(held.config, wanted.config)
  );
}

function found({ log, report, request }: Run, finding: ReleaseFinding, how: string): void {
  const { driftPolicy = 'Ignore' } = request.options;
  // A controller that sends no `source` is too old to read a finding, and shows drift only if it was asked to.
  if (!request.source && driftPolicy === 'Ignore') throw new Failure(`The release has changed: ${how}`, 'HelmFailed');
  log.info(`Drifted: the release: ${how}`);
  report.release = finding;
  report.drift = { count: 1, objects: [`the release: ${how}`] };
  report.outdated = driftPolicy === 'Correct' ? 'Release' : undefined;
}

async function lookForAnotherChart(run: Run, deployed: ReleaseRecord['chart']): Promise<true> {
  const { log, report, request, source } = run;
  const offered = await dryRun(run).then(
    ({ chart }) => ({ version: chart.metadata.version, isSame: isSameChart(deployed, chart) }),
    async (error: unknown) => {
      // The upgrade applies the new chart's CRDs first, which a dry run cannot.
      const mayBringKind = lacksKind(error) && request.options.crdPolicy === 'Update';
      const version = mayBringKind && (await source.fetch()).version;
      if (version && version !== deployed.metadata.version) return { version, isSame: false };
      throw error;
    },
  );
  if (request.source?.range !== undefined && isLower(offered.version, deployed.metadata.version)) {
    withdrawn(run, offered.version, deployed.metadata.version);
    return true;
  }
  log.info(offered.isSame ? 'The source gives the chart that is deployed.' : 'The source now gives another chart.');
  if (!offered.isSame) report.outdated = 'Chart';
  return true;
}
