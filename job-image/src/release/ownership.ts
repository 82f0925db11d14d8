/** Whose a release is. The controller settles this among the HelmCharts that it sees; only a Job sees the release. */
import { owns, placeOf, succeeds, type HelmChart } from '../../../src/api/chart.js';
import { keyOf } from '../../../src/api/key.js';
import { API_VERSION, LABEL } from '../../../src/api/names.js';
import type { RunnerRequest } from '../../../src/api/runner/request.js';
import type { Api } from '../io/api.js';
import { ApiError, unless } from '../io/api-error.js';
import { Failure } from '../io/failure.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './record/history.js';

/**
 * The revision that says whose the release is: the last that succeeded, or else the one that began the release.
 * So a failed attempt to adopt a release does not make it ours.
 */
export function owningRevision(revisions: Revision[]): Revision | undefined {
  // Whoever repairs our failed attempt by hand inherits its labels, which then prove nothing.
  const telling = revisions.filter((revision) => labelsCameFrom(revision, revisions)?.status !== 'failed');
  const deployed = telling.find(({ status }) => status === 'deployed');
  if (deployed) return deployed;
  const settled = telling.find(({ status }) => status !== 'failed' && !status.startsWith('pending-'));
  if (settled && settled.status !== 'uninstalled') return settled;
  return telling.findLast(({ number }) => number > (settled?.number ?? 0)) ?? settled;
}

/** The older revision that Helm copied this one's labels from, as it does in a rollback or a person's upgrade. */
export function labelsCameFrom({ number, labels }: Revision, revisions: Revision[]): Revision | undefined {
  const job = labels[LABEL.job];
  return job ? revisions.findLast((other) => other.number < number && other.labels[LABEL.job] === job) : undefined;
}

/** Whether the revision is this HelmChart's, and not that of an earlier one of the same name. */
export function isOurs(revision: Revision | undefined, request: RunnerRequest): boolean {
  const hasOurUid = revision?.labels[LABEL.chartUid] === request.labels[LABEL.chartUid];
  return bearsOurName(revision, request) && (!!request.hasDeployed || hasOurUid);
}

export function bearsOurName(revision: Revision | undefined, request: RunnerRequest): boolean {
  return [LABEL.chart, LABEL.chartNamespace].every((name) => revision?.labels[name] === request.labels[name]);
}

/** Throws if the revision is that of a HelmChart which still exists, under another controller perhaps. */
export async function checkNoOtherOwner({ api, request }: ReleaseContext, { labels, status }: Revision): Promise<void> {
  const namespace = labels[LABEL.chartNamespace];
  if (!namespace) return;
  const hasOnlyLostStatus = (chart: HelmChart): boolean =>
    status === 'deployed' &&
    !chart.status?.release &&
    chart.metadata.name === labels[LABEL.chart] &&
    keyOf(placeOf(chart)) === keyOf(request.release) &&
    !chart.spec.ignore &&
    chart.status?.status !== 'Failed';
  const conflict = (owner: string): Failure =>
    new Failure(`Release ${keyOf(request.release)} belongs to HelmChart ${owner}`, 'ReleaseConflict');
  try {
    const predecessor = 'predecessor' in request ? request.predecessor : undefined;
    const charts = (await helmChartsIn(api, namespace)).filter(({ metadata }) => keyOf(metadata) !== predecessor);
    const owner = charts.find((chart) => owns(chart, request.release) || hasOnlyLostStatus(chart));
    // Our own status may claim the release too, if someone else has upgraded it since.
    if (owner && keyOf(owner.metadata) !== keyOf(request.chart)) throw conflict(keyOf(owner.metadata));
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 403)) throw error;
    const controllerHasLooked = namespace === request.labels[LABEL.chartNamespace];
    if (controllerHasLooked || request.options.takeOwnership) return;
    throw conflict(
      `${namespace}/${labels[LABEL.chart]}, which this Job may not read. If it is gone, set takeOwnership`,
    );
  }
}

/** The controller has looked too, but one may have been applied since, or be in another shard. */
export async function successorOf({ api, request }: ReleaseContext): Promise<HelmChart | undefined> {
  const charts = await helmChartsIn(api, request.chart.namespace).catch(unless(403));
  return charts?.find((chart) => succeeds(chart, request.chart, request.release));
}

async function helmChartsIn(api: Api, namespace: string): Promise<HelmChart[]> {
  return (await api.get<{ items: HelmChart[] }>(`/apis/${API_VERSION}/namespaces/${namespace}/helmcharts`)).items;
}
