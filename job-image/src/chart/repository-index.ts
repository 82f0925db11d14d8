/** The versions that a repository's index lists. */
import { readFileSync } from 'node:fs';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { addressOf, chartArguments, flagsOf } from '../../../src/api/runner/helm-arguments.js';
import type { ChartLocation } from '../../../src/api/runner/request.js';
import { withScratchFolder } from '../io/scratch.js';
import { Web } from '../io/web.js';
import { loginOf, spellingOf, type Means } from './means.js';

const REPOSITORY = 'source';
/** Helm searches a larger index, so that it takes none of the runner's memory. */
const SMALL_INDEX = { maxBytes: 4 * 2 ** 20, timeoutMs: 10_000 };

export interface IndexEntry {
  version: string;
  deprecated?: string;
  removed?: string;
  urls?: string[];
}

/** Gives the entries of a chart that can be downloaded. */
export type Index = (chart: string) => IndexEntry[];

export function parseIndex(text: string): Index {
  const { entries } = (load(text, { schema: FAILSAFE_SCHEMA, json: true }) ?? {}) as { entries?: object };
  const charts = new Map<string, unknown>(Object.entries(entries ?? {}));
  const isOffered = (entry?: Partial<IndexEntry>): entry is IndexEntry =>
    typeof entry?.version === 'string' &&
    Array.isArray(entry.urls) &&
    entry.urls.length > 0 &&
    entry.removed !== 'true';
  return (chart) => ([charts.get(chart)].flat() as Partial<IndexEntry>[]).filter(isOffered);
}

export function readIndex(means: Means): Promise<Index> {
  return withIndex(means, means.request.location, ({ file }) =>
    Promise.resolve(parseIndex(readFileSync(file, 'utf8'))),
  );
}

export async function versionsInIndex(means: Means, location: ChartLocation): Promise<string[]> {
  if (location.kind === 'Alias') return search(means, location.chart, {});
  // This saves two Helm processes. Helm has more ways to reach a source, so only its failure counts.
  const entries = await entriesInSmallIndex(means, location).catch(() => []);
  if (entries.length > 0) return entries.map(({ version }) => version);
  return withIndex(means, location, ({ env }) => search(means, `${REPOSITORY}/${location.chart}`, env));
}

async function entriesInSmallIndex(means: Means, location: ChartLocation): Promise<IndexEntry[]> {
  const url = new URL(addressOf(location.repo ?? '', spellingOf(means)));
  if (!['http:', 'https:'].includes(url.protocol)) return [];
  url.pathname = url.pathname.replace(/\/*$/, '/index.yaml');
  const { username, password } = loginOf(means);
  const basic = username && password && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const web = new Web(
    { ...location, plainHTTP: url.protocol === 'http:' },
    means.env,
    means.helm.stopping,
    SMALL_INDEX,
  );
  const { code, body } = await web.request(url, { authorizations: new Map(basic ? [[url.origin, basic]] : []) });
  return code === 200 ? parseIndex(body.toString())(location.chart) : [];
}

/** Has Helm download the index, with whatever login, certificate or plugin that takes. */
function withIndex<T>(
  means: Means,
  location: ChartLocation,
  work: (index: { env: NodeJS.ProcessEnv; file: string }) => Promise<T>,
): Promise<T> {
  return withScratchFolder([], async (folder) => {
    const env = { HELM_REPOSITORY_CONFIG: `${folder}/repos.yaml`, HELM_REPOSITORY_CACHE: folder };
    const { ca, clientCertificate, clientKey } = location.files;
    const access = { ...location, chart: location.repo ?? '', repo: '', version: '', plainHTTP: false };
    const address = chartArguments({ ...access, files: { ca, clientCertificate, clientKey } }, spellingOf(means));
    await means.helm.read(['repo', 'add', REPOSITORY, ...address], { env });
    return work({ env, file: `${folder}/${REPOSITORY}-index.yaml` });
  });
}

async function search({ helm }: Means, name: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const flags = flagsOf({ '--versions': true, '--devel': true, '--output': 'json' });
  const output = await helm.read(['search', 'repo', ...flags, '--', name], { env });
  const found = JSON.parse(output.slice(output.search(/^\[/m))) as { name: string; version: string }[];
  return found.filter((each) => each.name === name).map(({ version }) => version);
}
