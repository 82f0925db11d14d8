/** Turns the ways in which people write `chart` and `repo` into the one that Helm takes. */
import { unescape } from 'node:querystring';
import type { Spec } from '../../api/spec/spec.js';
import { EXACT_VERSION } from '../../api/version.js';
import { InvalidInput } from '../invalid.js';

export interface WrittenSource {
  chart: string;
  repo?: string;
  version?: string;
}

/** Where a chart is. A `Path` is in the Job's image, and an `Alias` begins with a repository that the image knows. */
export type Source =
  | { kind: 'Inline'; archive: string }
  | { kind: 'Repository'; chart: string; repo: string; version?: string }
  | { kind: 'Registry' | 'Archive' | 'Path' | 'Alias'; chart: string; version?: string };

/** The `git@` of an SSH URL, which a plugin needs and which is no secret, does not count. */
const USER_INFO = /^(?!(?:\w+\+)?ssh:\/\/[^/:@]*@)([a-z][a-z0-9+.-]*:\/\/)([^/]*)@/i;

/** A password with a "/" in it, whose rest would reach the Job as a path. */
const SPLIT_PASSWORDS = [
  /^\w+:\/\/[^/]*:[^/]*\/.*[^/]@(?!sha256:)/,
  // A plugin's URL may well have an "@" in its path, so there only a port that is no number tells.
  /^[\w+.-]+:\/\/[^/[]*:(?!\d+\/)[^/]*\/.*@/,
];

/** The source as the user wrote it, less any credentials and stray white space. */
export function writtenSource(spec: Spec): WrittenSource {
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

/** `chartContent`, however it was wrapped. */
export function archiveOf({ chartContent }: Spec): string | undefined {
  return chartContent?.replace(/\s+/g, '') || undefined;
}

/** Throws InvalidInput if the fields name no chart. */
export function parseSource(spec: Spec, stableRepoUrl: string): Source {
  const archive = archiveOf(spec);
  if (archive) return { kind: 'Inline', archive };
  const written = writtenSource(spec);
  check(written);
  const { chart, version } = written;
  if (chart.startsWith('oci://')) return inRegistry(chart, version);
  if (isUrl(chart)) return { kind: 'Archive', chart, version };

  const repo = written.repo ?? (chart.startsWith('stable/') ? 'stable' : undefined);
  if (repo === undefined && chart.includes('/'))
    return { kind: chart.startsWith('/') ? 'Path' : 'Alias', chart, version };
  if (repo === undefined) throw new InvalidInput('InvalidSpec', 'spec.repo', 'is missing, and spec.chart is not a URL');
  if (repo.startsWith('oci://')) return inRegistry(`${repo.replace(/\/+$/, '')}/${chart}`, version);
  // "bitnami/nginx" is what a chart's README says; the part before the slash is only a local name for the repo.
  const name = chart.replace(/^[\w.-]+\/(?=[^-])/, '');
  return { kind: 'Repository', chart: name, repo: repo === 'stable' ? stableRepoUrl : repo, version };
}

/** Whether the same source may give another chart tomorrow, and naming the version would prevent that. */
export function isFloating(source: Source): boolean {
  if (source.kind === 'Inline' || source.kind === 'Archive') return false;
  const hasTagOrDigest = source.kind === 'Registry' && /[:@][^/]*$/.test(source.chart);
  return !hasTagOrDigest && !EXACT_VERSION.test(source.version ?? '');
}

/** The range that the source asks for, or "" for the newest version. Undefined if it names one chart. */
export function rangeOf(source: Source): string | undefined {
  // A chart in the image has no other versions to choose from.
  return source.kind !== 'Inline' && source.kind !== 'Path' && isFloating(source) ? (source.version ?? '') : undefined;
}

/** An exact version in a repository's index is taken never to change. A tag or a URL may. */
export function mayMove(source: Source): boolean {
  if (source.kind === 'Inline') return false;
  return source.kind === 'Repository' ? isFloating(source) : !source.chart.includes('@sha256:');
}

/** Helm takes a digest only as part of the name, but tools that pin versions write it in `version`. */
function inRegistry(chart: string, written: string | undefined): Source {
  const [, version, digest] = /^(?:(.*)@)?(sha256:\w+)$/.exec(written ?? '') ?? [];
  return { kind: 'Registry', ...(digest ? { chart: `${chart}@${digest}`, version } : { chart, version: written }) };
}

function check({ chart, repo, version }: WrittenSource): void {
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
