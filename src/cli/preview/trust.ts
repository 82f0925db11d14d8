/** A pull request is not trusted. It could name a Secret of the cluster, and a server of its author's. */
import { isDeepStrictEqual } from 'node:util';
import type { Spec } from '../../api/spec/spec.js';
import { InvalidInput, orInvalid } from '../../job/invalid.js';
import { parseSource } from '../../job/source/source.js';

const LOGINS = ['authSecret', 'dockerRegistrySecret'] as const;

/** The fields whose Secret may not be taken from the cluster, since `live` does not send it to the same place. */
export function untrustedLogins(spec: Spec, live: Spec | undefined, stableRepoUrl: string): (typeof LOGINS)[number][] {
  const [wanted, known] = [spec, live].map((each) => each && destinationOf(each, stableRepoUrl));
  const isSame = !!wanted && isDeepStrictEqual(wanted, known);
  return LOGINS.filter((field) => spec[field] && !(isSame && spec[field].name === live?.[field]?.name));
}

/** All that has a say in who gets to see a login. */
function destinationOf(spec: Spec, stableRepoUrl: string): unknown[] | undefined {
  const source = orInvalid(() => parseSource(spec, stableRepoUrl));
  if (source instanceof InvalidInput || source.kind === 'Inline') return undefined;
  const { s3, plainHTTP, insecureSkipTLSVerify, repoCA, repoCAConfigMap, authPassCredentials } = spec;
  return [
    'repo' in source ? source.repo : source.chart.replace(/(?<=:\/\/.*\/)[^/]*$/, ''),
    s3?.endpoint,
    [plainHTTP, insecureSkipTLSVerify, authPassCredentials].map(Boolean),
    repoCA || undefined,
    repoCAConfigMap?.name,
    // The login then goes wherever that commit's dependencies are.
    authPassCredentials && source.kind === 'Git' && [source.chart, source.version],
  ].map((part) => part || undefined);
}
