/** Finds the versions that are newer than each HelmChart's. A source that fails marks only its own rows. */
import { newerVersions, readCatalog, resolveVersion } from '../../../job-image/src/index.js';
import type { Catalog, Listing, NewerVersions } from '../../../job-image/src/index.js';
import type { HelmChart } from '../../api/chart.js';
import type { ChartLocation } from '../../api/runner/request.js';
import { EXACT_VERSION } from '../../api/syntax/version.js';
import { errorLine } from '../output/errors.js';
import { NO_CLUSTER, runAll } from '../preview/job-pool.js';
import { runAsLocalJob, type LocalHost } from '../preview/local-job.js';
import { queryFor, readingOf, type SourceQuery, type Surroundings } from './sources.js';

/** Reading a source is mostly waiting, and a few that do not answer must leave room for the rest. */
const CONCURRENCY = 16;
const HAS_VERSIONS = ['Repository', 'Registry', 'Git'];

export interface Outdated extends NewerVersions {
  namespace: string;
  name: string;
  /** The deployed version. For a manifest, or a chart that is not deployed, it is the one that the spec gives. */
  current?: string;
  deprecated?: boolean;
  /** Why there is nothing to compare. */
  remark?: string;
  error?: string;
}

export interface Found {
  chart: HelmChart;
  row: Outdated;
  query?: SourceQuery;
}

interface Options {
  timeoutSeconds: number;
  onProgress: (text: string) => void;
}

export async function findNewer(charts: HelmChart[], surroundings: Surroundings, options: Options): Promise<Found[]> {
  const found = await Promise.all(charts.map((chart) => withQuery(chart, surroundings)));
  const readings = new Map<string, Required<Found>[]>();
  for (const { query, ...each } of found) {
    if (!query) continue;
    const key = readingOf(query);
    if (!readings.has(key)) readings.set(key, []);
    readings.get(key)?.push({ ...each, query });
  }
  const tasks = [...readings.values()].map((group) => ({
    name: addressOf(group[0]?.query.command.request.location),
    work: (host: LocalHost) => compareAll(group, host, options.timeoutSeconds),
  }));
  const rows = new Map((await runAll(tasks, NO_CLUSTER, options.onProgress, CONCURRENCY)).flat());
  return found.map((each) => ({ ...each, row: rows.get(each.chart) ?? each.row }));
}

async function withQuery(chart: HelmChart, surroundings: Surroundings): Promise<Found> {
  const { namespace, name } = chart.metadata;
  const row = { namespace, name, current: chart.status?.release?.chartVersion };
  try {
    const query = await queryFor(chart, surroundings);
    return HAS_VERSIONS.includes(query.command.request.location.kind)
      ? { chart, row, query }
      : { chart, row: { ...row, remark: 'Its source has no list of versions.' } };
  } catch (error) {
    return { chart, row: { ...row, error: errorLine(error) } };
  }
}

async function compareAll(
  group: Required<Found>[],
  host: LocalHost,
  seconds: number,
): Promise<[HelmChart, Outdated][]> {
  const [first] = group;
  if (!first) return [];
  const { command } = first.query;
  const deadline = AbortSignal.timeout(1000 * seconds);
  const names = group.map(({ query }) => query.command.request.location.chart);
  const catalog: Catalog | Error = await runAsLocalJob(
    command,
    { ...host, signal: AbortSignal.any([host.signal, deadline]) },
    (world) => readCatalog(command.request, world, names),
  ).catch((error: Error) => (deadline.aborted ? new Error(`the source did not answer within ${seconds} s`) : error));

  return group.map(({ chart, row, query: { command: own, unread } }) => {
    const { location } = own.request;
    try {
      if (catalog instanceof Error) throw catalog;
      return [chart, { ...row, ...compare(chart, location, catalog(location.chart)) }];
    } catch (error) {
      const hint = unread.length > 0 ? ` (tried without ${unread.join(' and ')}, which could not be read)` : '';
      return [chart, { ...row, error: withoutQueries(errorLine(error)) + hint }];
    }
  });
}

function compare({ status }: HelmChart, location: ChartLocation, listing: Listing): Partial<Outdated> {
  const { chartVersion, commit } = status?.release ?? {};
  const asked =
    location.version ||
    (location.kind === 'Registry' ? /:([^/@]+)(@|$)/.exec(location.chart.replace(/^oci:\/\/[^/]*/, ''))?.[1] : '');
  const current = listing.commits
    ? tagInGit(asked ?? '', commit, listing.commits)
    : (chartVersion ?? versionMeantBy(asked ?? '', location, listing));
  const deprecated = listing.isDeprecated;
  if (current) return { current, deprecated, ...newerVersions(current, listing) };
  if (listing.commits) return { remark: 'Its git.ref leads to no tag that is a version.' };
  return { deprecated, remark: 'The spec names none of the versions that the source has.' };
}

function versionMeantBy(asked: string, { chart }: ChartLocation, listing: Listing): string | undefined {
  if (EXACT_VERSION.test(asked)) return asked;
  const resolved = chart.includes('@sha256:') ? undefined : resolveVersion(asked, listing);
  return resolved && /^v?\d/.test(resolved) ? resolved : undefined;
}

/** In Git the tags are the versions, whatever Chart.yaml says. A branch has none. */
function tagInGit(ref: string, deployed: string | undefined, commits: Map<string, string>): string | undefined {
  const asked = ref.replace(/^refs\/tags\//, '');
  const tagsOf = (commit: string): string[] => [...commits].flatMap(([tag, each]) => (each === commit ? tag : []));
  const commit = deployed ?? (/^[0-9a-f]{40}$/.test(asked) ? asked : undefined);
  const tag = commit
    ? resolveVersion(commits.has(asked) && commits.get(asked) === commit ? asked : '', {
        names: tagsOf(commit),
        areTags: true,
      })
    : asked && resolveVersion(asked, { names: [...commits.keys()], areTags: true });
  return tag && EXACT_VERSION.test(tag) ? tag : undefined;
}

function addressOf(location: ChartLocation | undefined): string {
  return withoutQueries(location?.repo ?? location?.chart ?? '');
}

/** A signed address has its token in the query. */
function withoutQueries(text: string): string {
  return text.replace(/(?<=:\/\/[^\s"?]*)\?[^\s"]+/g, '');
}
