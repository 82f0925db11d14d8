/** Looks for a newer chart and for drift. It never makes a revision: the controller starts an upgrade if one is due. */
import { isDeepStrictEqual } from 'node:util';
import { chartMetadata, dryRun, lacksKind } from '../chart/source.js';
import { checkDrift } from '../objects/drift.js';
import { Failure } from '../failure.js';
import type { ChartFile, ReleaseRecord } from '../release/history.js';
import { lockOf } from '../release/recovery.js';
import { reportRelease } from '../release/observe.js';
import { tryTo, warn, type Run } from '../run.js';

export async function check(run: Run): Promise<void> {
  const { history, report, request } = run;
  const { driftPolicy = 'Ignore' } = request.options;
  const revisions = await history.list();
  if ((revisions[0]?.status ?? 'uninstalled') === 'uninstalled') {
    if (driftPolicy === 'Ignore') throw new Failure('The release has been uninstalled', 'HelmFailed');
    report.drift = { count: 1, objects: ['the release: uninstalled'] };
    report.outdated = driftPolicy === 'Correct' ? 'Release' : undefined;
    return;
  }
  if (lockOf(revisions, request, Date.now()).kind !== 'None')
    throw new Failure(`The release is ${revisions[0]?.status}`, 'ReleaseLocked');
  const revision = await reportRelease(run);
  if (!revision) throw new Failure("No revision of this HelmChart's is deployed", 'ReleaseConflict');
  const deployed = await history.read(revision);

  // First, so that a repository that is down does not keep drift from being repaired.
  if (driftPolicy !== 'Ignore') report.drift = await checkDrift(run, deployed.manifest ?? '');
  if (!request.sourceMayMove) return;
  const looking = lookForAnotherChart(run, deployed.chart);
  if (!(await (report.drift ? tryTo(run, 'look for a newer chart', looking) : looking)))
    warn(run, 'SourceUnavailable', 'The check could not look for a newer chart. Its log has the cause.');
}

async function lookForAnotherChart(run: Run, deployed: ReleaseRecord['chart']): Promise<true> {
  const isSame = await dryRun(run, run.args).then(
    ({ chart }) => isSameChart(deployed, chart),
    async (error: unknown) => {
      // The upgrade applies the new chart's CRDs first, which a dry run cannot.
      const mayBringKind = lacksKind(error) && run.request.options.crdPolicy === 'Update';
      if (mayBringKind && (await chartMetadata(run)).version !== deployed.metadata.version) return false;
      throw error;
    },
  );
  run.log.info(isSame ? 'The source gives the chart that is deployed.' : 'The source now gives another chart.');
  if (!isSame) run.report.outdated = 'Chart';
  return true;
}

/** By its content and not by what it renders, which may be random. Helm does not store subcharts, so they are not seen. */
function isSameChart(a: ReleaseRecord['chart'], b: ReleaseRecord['chart']): boolean {
  const filesOf = (files?: ChartFile[] | null): object =>
    Object.fromEntries((files ?? []).map(({ name, data }) => [name, data]));
  const contentOf = ({ metadata, templates, files, values }: ReleaseRecord['chart']): unknown[] => [
    metadata.version,
    metadata.appVersion,
    filesOf(templates),
    filesOf(files),
    values,
  ];
  return isDeepStrictEqual(contentOf(a), contentOf(b));
}
