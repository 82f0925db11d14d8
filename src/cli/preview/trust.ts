/** Keeps the cluster's logins from a pull request, which could name a live Secret and its author's own server. */
import { isDeepStrictEqual } from 'node:util';
import type { Spec } from '../../api/spec/spec.js';
import { parseSource } from '../../job/source/source.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';

const LOGINS = ['authSecret', 'dockerRegistrySecret'] as const;

/** Returns the login fields whose Secret the live HelmChart does not already send to the same destination. */
export function untrustedLogins(spec: Spec, live: Spec | undefined, stableRepoUrl: string): (typeof LOGINS)[number][] {
  const [wanted, known] = [spec, live].map((each) => each && destinationOf(each, stableRepoUrl));
  const isSame = !!wanted && isDeepStrictEqual(wanted, known);
  return LOGINS.filter((field) => spec[field] && !(isSame && spec[field].name === live?.[field]?.name));
}

/** Returns the settings that decide which servers receive a login. */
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
    // With authPassCredentials, the login also goes to the repositories of that commit's dependencies.
    authPassCredentials && source.kind === 'Git' && [source.chart, source.version],
  ].map((part) => part || undefined);
}
