/** Turns the ways in which people write `chart` and `repo` into the one that Helm takes. */
import { unescape } from 'node:querystring';
import type { Spec } from '../../api/spec/spec.js';
import { EXACT_VERSION } from '../../api/version.js';
import { InvalidInput } from '../invalid.js';

export interface Source {
  chart: string;
  repo?: string;
  version?: string;
}

/** The `git@` of an SSH URL, which a plugin needs and which is no secret, does not count. */
const USER_INFO = /^(?!(?:\w+\+)?ssh:\/\/[^/:@]*@)([a-z][a-z0-9+.-]*:\/\/)([^/]*)@/i;

/** A password with a "/" in it, whose rest would reach the Job as a path. */
const SPLIT_PASSWORDS = [
  /^\w+:\/\/[^/]*:[^/]*\/.*[^/]@(?!sha256:)/,
  // A plugin's URL may well have an "@" in its path, so there only a port that is no number tells.
  /^[\w+.-]+:\/\/[^/[]*:(?!\d+\/)[^/]*\/.*@/,
];

/** The source as the user wrote it, less any credentials and stray white space. */
export function writtenSource(spec: Spec): Source {
  const clean = (text?: string): string | undefined => text?.trim().replace(USER_INFO, '$1') || undefined;
  return { chart: clean(spec.chart) ?? '', repo: clean(spec.repo), version: clean(spec.version) };
}

/** The credentials in the URL that the chart is fetched from. */
export function urlCredentials({ chart = '', repo = '' }: Spec): { username: string; password: string } | undefined {
  const [field, url] = isUrl(chart.trim()) ? ['spec.chart', chart] : ['spec.repo', repo];
  const userInfo = USER_INFO.exec(url.trim())?.[2];
  if (!userInfo) return undefined;
  const [username = '', ...password] = userInfo.split(':');
  // Helm would send neither, and the server's 401 would not say why.
  if (!username || !password.join(':')) {
    throw new InvalidInput('InvalidSpec', field, 'needs both a user and a password before the "@", as in USER:TOKEN@');
  }
  return { username: unescape(username), password: unescape(password.join(':')) };
}

export function resolveSource(written: Source, stableRepoUrl: string): Source {
  check(written);
  const { chart, version } = written;
  if (isUrl(chart)) return withDigestInName({ chart, version });
  const repo = written.repo ?? (chart.startsWith('stable/') ? 'stable' : undefined);
  // With a slash it may be a path in the user's image, or a repository that the image knows.
  if (repo === undefined && chart.includes('/')) return { chart, version };
  if (repo === undefined) throw new InvalidInput('InvalidSpec', 'spec.repo', 'is missing, and spec.chart is not a URL');
  if (repo.startsWith('oci://')) return withDigestInName({ chart: `${repo.replace(/\/+$/, '')}/${chart}`, version });
  // "bitnami/nginx" is what a chart's README says; the part before the slash is only a local name for the repo.
  return { chart: chart.replace(/^[\w.-]+\/(?=[^-])/, ''), repo: repo === 'stable' ? stableRepoUrl : repo, version };
}

/** Whether the same source may give another chart tomorrow, and naming the version would prevent that. */
export function isFloating({ chart, version }: Source): boolean {
  const namesItsContent = chart.startsWith('oci://') ? /[:@][^/]*$/.test(chart) : isUrl(chart);
  return !namesItsContent && !EXACT_VERSION.test(version ?? '');
}

/** Helm takes an OCI digest only as part of the name, but tools that pin versions write it in `version`. */
function withDigestInName(source: Source): Source {
  const [, version, digest] = /^(?:(.*)@)?(sha256:\w+)$/.exec(source.version ?? '') ?? [];
  return digest && source.chart.startsWith('oci://') ? { chart: `${source.chart}@${digest}`, version } : source;
}

function check({ chart, repo, version }: Source): void {
  if (!chart) throw new InvalidInput('InvalidSpec', 'spec.chart', 'is empty, and so is spec.chartContent');
  if (chart.startsWith('-')) throw new InvalidInput('InvalidSpec', 'spec.chart', 'must not start with "-"');
  for (const [field, text = ''] of Object.entries({ chart, repo, version })) {
    if (/\p{Cc}/u.test(text)) throw new InvalidInput('InvalidSpec', `spec.${field}`, 'must be one line of text');
    if (SPLIT_PASSWORDS.some((pattern) => pattern.test(text))) {
      throw new InvalidInput(
        'InvalidSpec',
        `spec.${field}`,
        'write a "/" in a password as %2F, or an "@" in a path as %40',
      );
    }
  }
  if (repo !== undefined && repo !== 'stable' && !isUrl(repo)) {
    throw new InvalidInput(
      'InvalidSpec',
      'spec.repo',
      'must be a URL, such as https://charts.example.com, or "stable"',
    );
  }
}

function isUrl(text: string): boolean {
  return /^[a-z][a-z0-9+.-]*:\/\//i.test(text);
}
