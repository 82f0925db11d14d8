/** From a HelmChart to the request that reads its source. Its values play no part, so they need not be readable. */
import type { HelmChart } from '../../api/chart.js';
import { pick } from '../../api/objects.js';
import type { UpgradeRequest } from '../../api/runner/request.js';
import type { Command } from '../../job/command.js';
import { digest } from '../../job/digest.js';
import { accessReferences, type Reference, type Related } from '../../job/related.js';
import { rehearse, type Given } from '../../reconcile/decide/rehearsal.js';

const SOURCE_FIELDS = ['chart', 'repo', 'version', 'git', 'chartContent', 'releaseName'] as const;
const ACCESS_FIELDS = ['s3', 'plainHTTP', 'insecureSkipTLSVerify', 'repoCA', 'authPassCredentials'] as const;
const LOGIN_FIELDS = ['authSecret', 'dockerRegistrySecret', 'repoCAConfigMap'] as const;

/** Where the HelmCharts come from: the cluster, or manifests. */
export interface Surroundings extends Pick<Given, 'defaults'> {
  variables: (chart: HelmChart) => Promise<Related['variables']>;
  read: (namespace: string, reference: Reference) => Promise<Related['objects'][number] | undefined>;
}

export interface SourceQuery {
  command: Command<UpgradeRequest>;
  /** The objects with a login or a certificate that could not be read. The source is tried without them. */
  unread: string[];
}

/** Throws if the HelmChart names no valid source. */
export async function queryFor(chart: HelmChart, { defaults, variables, read }: Surroundings): Promise<SourceQuery> {
  const { metadata } = chart;
  const logins = await Promise.all(
    LOGIN_FIELDS.flatMap((field) =>
      accessReferences(pick(chart.spec, [field])).map(async (reference) => ({
        field,
        reference,
        object: await read(metadata.namespace, reference).catch(() => undefined),
      })),
    ),
  );
  const usable = logins.filter(({ object }) => object).map(({ field }) => field);
  const spec = pick(chart.spec, [...SOURCE_FIELDS, ...ACCESS_FIELDS, ...usable]);
  const related = { variables: await variables(chart), objects: logins.flatMap(({ object }) => object ?? []) };
  const fresh = { metadata: { ...metadata, annotations: undefined, deletionTimestamp: undefined }, spec };
  const state = rehearse({ chart: fresh, related, defaults, now: Date.now() });
  if (state.kind !== 'Upgrade') throw new Error('message' in state ? state.message : 'its source cannot be read');
  const unread = logins.filter(({ object }) => !object).map(({ reference }) => `${reference.kind} ${reference.name}`);
  return { command: state.command, unread };
}

/** Equal for the charts that one read answers: those of one repository, with the same login and certificates. */
export function readingOf({ command: { request, secrets, files, env } }: SourceQuery): string {
  const { kind, chart, repo, ...access } = request.location;
  const address = kind === 'Registry' ? chart.replace(/[:@][^/]*$/, '') : repo?.replace(/\/+$/, '');
  const s3 = [env.AWS_ENDPOINT_URL_S3, env.AWS_REGION];
  return digest([kind, address, { ...access, version: undefined }, secrets, files, s3]);
}
