/** Builds the dependencies of a chart in a checkout. */
import { existsSync, readFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { FAILSAFE_SCHEMA, loadAll } from 'js-yaml';
import { flagsOf } from '../../../../src/api/runner/helm-arguments.js';
import { Failure } from '../../io/failure.js';
import { withScratchFolder } from '../../io/scratch.js';
import { loginOf, type Means } from '../means.js';
import type { Checkout } from './checkout.js';
import { completeChart, reach } from './paths.js';

const MAX_DEPTH = 10;
const LOCAL = 'file://';

interface Dependency {
  name?: string;
  version?: string;
  repository?: string;
}

export interface Build {
  means: Means;
  checkout: Checkout;
}

/** Checks the links of the chart, and of each one in the repository that it depends on, before Helm reads any. */
export async function buildDependencies(build: Build, chart: string, depth = 0): Promise<void> {
  const { checkout } = build;
  const where = relative(checkout.folder, chart) || '.';
  if (depth > MAX_DEPTH)
    throw new Failure(`The dependencies of ${where} go in a circle, or over ${MAX_DEPTH} deep`, 'SourceRefused');
  await completeChart(checkout, chart);
  const declared = dependenciesIn(chart, ['Chart.yaml', 'requirements.yaml'], where);
  if (declared.every((each) => isVendored(chart, each))) return;

  // Helm follows the lock, which may name other sources.
  const locked = dependenciesIn(chart, ['Chart.lock', 'requirements.lock'], where);
  const sources = [...new Set([...declared, ...locked].map(({ repository = '' }) => repository))];
  for (const source of sources.filter((each) => each.startsWith(LOCAL))) {
    const what = `The dependency ${source} of ${where}`;
    const folder = await reach(checkout, chart, posix.normalize(source.slice(LOCAL.length)), what);
    if (!folder || !existsSync(join(folder, 'Chart.yaml'))) throw new Failure(`${what} is no chart`, 'ChartNotFound');
    await buildDependencies(build, folder, depth + 1);
  }
  await download(
    build,
    chart,
    sources.filter((each) => /^(https?|s3):\/\//.test(each)),
  );
}

function dependenciesIn(chart: string, names: string[], where: string): Dependency[] {
  return names.flatMap((name) => {
    const file = join(chart, name);
    try {
      if (!existsSync(file)) return [];
      const [content] = loadAll(readFileSync(file, 'utf8'), null, { schema: FAILSAFE_SCHEMA, json: true });
      const entries = fieldsOf(content, 'dependencies').flat();
      return entries.flatMap((entry) => {
        const textsOf = (key: string): string[] => fieldsOf(entry, key).map(String);
        const [name, version, repositories] = [textsOf('name')[0], textsOf('version')[0], textsOf('repository')];
        return (repositories.length > 0 ? repositories : ['']).map((repository) => ({ name, version, repository }));
      });
    } catch {
      throw new Failure(`The ${name} in ${where} cannot be read`, 'RenderFailed');
    }
  });
}

/** Helm takes a key in any case, so `Repository` must not go unchecked. */
function fieldsOf(map: unknown, key: string): unknown[] {
  const isKey = (written: string): boolean => written.toUpperCase() === key.toUpperCase();
  return Object.entries(map ?? {}).flatMap(([written, value]: [string, unknown]) =>
    isKey(written) && value ? [value] : [],
  );
}

/** Whether the repository holds it in charts/ already. */
function isVendored(chart: string, { name = '', version, repository }: Dependency): boolean {
  return !repository || [name, `${name}-${version}.tgz`].some((each) => existsSync(join(chart, 'charts', each)));
}

/** Helm follows a Chart.lock only to repositories that it has been told of. */
async function download({ means }: Build, chart: string, repositories: string[]): Promise<void> {
  const { helm, request } = means;
  const { passesCredentials, insecureSkipTLSVerify, plainHTTP, files } = request.location;
  const { username, password } = passesCredentials ? loginOf(means) : {};
  const login = flagsOf({ '--username': username, '--password': password });
  const insecure = flagsOf({ '--insecure-skip-tls-verify': insecureSkipTLSVerify });
  await withScratchFolder([], async (folder) => {
    const env = {
      HELM_REPOSITORY_CONFIG: join(folder, 'repositories.yaml'),
      HELM_REPOSITORY_CACHE: join(folder, 'cache'),
      // Unlike `--ca-file`, this leaves the public authorities trusted.
      ...(files.ca && { SSL_CERT_FILE: files.ca }),
    };
    for (const [index, url] of repositories.entries())
      await helm.read(['repo', 'add', `dependency-${index}`, url, ...login, ...insecure], { env });
    const registry = flagsOf({ '--plain-http': plainHTTP, '--registry-config': files.registryConfig });
    await helm.read(['dependency', 'build', chart, '--skip-refresh', ...insecure, ...registry], { env });
  });
}
