/** Turns the ways in which people write `chart` and `repo` into the one that Helm takes. */
import type { Spec } from '../../api/spec/spec.js';
import { COMMIT, EXACT_VERSION, mayBeRange } from '../../api/syntax/version.js';
import { SPEC } from '../validation/field.js';
import { InvalidInput } from '../validation/invalid.js';
import { parseGit, type GitSource } from './git.js';
import { checkText, isUrl, loginIn, withoutLogin } from './url.js';

const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:(.*)@)?(sha256:\w+)$/;
const HAS_TAG_OR_DIGEST = /[:@][^/]*$/;

export interface WrittenSource {
  chart: string;
  repo?: string;
  version?: string;
}

/** Where a chart is. A `Path` is in the Job's image, and an `Alias` begins with a repository that the image knows. */
export type Source =
  | { kind: 'Inline'; archive: string }
  | { kind: 'Repository'; chart: string; repo: string; version?: string }
  | GitSource
  | { kind: 'Registry' | 'Archive' | 'Path' | 'Alias'; chart: string; version?: string };

/** The source as the user wrote it, less any credentials and stray white space. */
export function writtenSource(spec: Spec): WrittenSource {
  const clean = (text?: string): string | undefined => withoutLogin(text) || undefined;
  return { chart: clean(spec.chart) ?? '', repo: clean(spec.repo), version: clean(spec.version) };
}

/** The credentials in the URL that the chart is fetched from. */
export function urlCredentials(spec: Spec): { username: string; password: string } | undefined {
  const { git, chart = '', repo = '' } = spec;
  const [path, url] = git ? [['git', 'url'], git.url] : isUrl(chart.trim()) ? [['chart'], chart] : [['repo'], repo];
  const login = loginIn(url);
  if (!login || (login.username && login.password)) return login;
  // Some Git hosts put a user in the URL that they offer to copy.
  if (git && spec.authSecret) return undefined;
  // Helm would send neither, and the server's 401 would not say why.
  const cause = 'needs both a user and a password before the "@", as in USER:TOKEN@';
  throw new InvalidInput('InvalidSpec', SPEC.at(...path), cause);
}

/** `chartContent`, however it was wrapped. */
export function archiveOf({ chartContent }: Spec): string | undefined {
  return chartContent?.replace(/\s+/g, '') || undefined;
}

/** Throws InvalidInput if the fields name no chart. */
export function parseSource(spec: Spec, stableRepoUrl: string): Source {
  const source = sourceIn(spec, stableRepoUrl);
  checkVersion(spec);
  return source;
}

export function checkVersion(spec: Spec): void {
  const { chart, repo, version = '' } = writtenSource(spec);
  // Another image may have its own idea of a version, and an archive has only one.
  const isOpen = spec.jobImage?.trim() || spec.git || archiveOf(spec) || /^\/|^(?!oci:)[\w+.-]+:\/\//.test(chart);
  const isInRegistry = (isUrl(chart) ? chart : repo)?.startsWith('oci://');
  if (isOpen || mayBeRange(version) || (isInRegistry && (TAG.test(version) || DIGEST.test(version)))) return;
  const cause = 'must be a version such as "1.2.3", or a range such as "1.x". For the newest, leave it out';
  throw new InvalidInput('InvalidSpec', SPEC.at('version'), cause);
}

function sourceIn(spec: Spec, stableRepoUrl: string): Source {
  if (spec.git) return parseGit(spec.git, spec);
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
  if (repo === undefined)
    throw new InvalidInput('InvalidSpec', SPEC.at('repo'), 'is missing, and spec.chart is not a URL');
  if (repo.startsWith('oci://')) return inRegistry(`${repo.replace(/\/+$/, '')}/${chart}`, version);
  // "bitnami/nginx" is what a chart's README says; the part before the slash is only a local name for the repo.
  const name = chart.replace(/^[\w.-]+\/(?=[^-])/, '');
  return { kind: 'Repository', chart: name, repo: repo === 'stable' ? stableRepoUrl : repo, version };
}

/** Whether the same source may give another chart tomorrow, and naming the version would prevent that. */
export function isFloating(source: Source): boolean {
  if (source.kind === 'Inline' || source.kind === 'Archive') return false;
  if (source.kind === 'Git') return !COMMIT.test(source.version ?? '');
  const hasTagOrDigest = source.kind === 'Registry' && HAS_TAG_OR_DIGEST.test(source.chart);
  return !hasTagOrDigest && !EXACT_VERSION.test(source.version ?? '');
}

/** The range or ref that the source asks for, or "" for the newest chart. Undefined if it names one chart. */
export function rangeOf(source: Source): string | undefined {
  // A chart in the image has no other versions to choose from.
  return source.kind !== 'Inline' && source.kind !== 'Path' && isFloating(source) ? (source.version ?? '') : undefined;
}

/** An exact version in a repository's index is taken never to change. A tag or a URL may. */
export function mayMove(source: Source): boolean {
  if (source.kind === 'Inline') return false;
  return 'repo' in source ? isFloating(source) : !source.chart.includes('@sha256:');
}

/** A digest, and a tag that is no version, are part of the name, but people and tools write them in `version`. */
function inRegistry(chart: string, written = ''): Source {
  const [, version, digest] = DIGEST.exec(written) ?? [];
  if (digest)
    return { kind: 'Registry', chart: `${chart}@${digest}`, version: mayBeRange(version ?? '') ? version : undefined };
  const isTag = !mayBeRange(written) && TAG.test(written) && !HAS_TAG_OR_DIGEST.test(chart);
  return { kind: 'Registry', ...(isTag ? { chart: `${chart}:${written}` } : { chart, version: written || undefined }) };
}

function check({ chart, repo, version }: WrittenSource): void {
  if (!chart) throw new InvalidInput('InvalidSpec', SPEC.at('chart'), 'is empty, and so is spec.chartContent');
  if (chart.startsWith('-')) throw new InvalidInput('InvalidSpec', SPEC.at('chart'), 'must not start with "-"');
  checkText({ chart, repo, version });
  if (repo !== undefined && repo !== 'stable' && !isUrl(repo)) {
    throw new InvalidInput(
      'InvalidSpec',
      SPEC.at('repo'),
      'must be a URL, such as https://charts.example.com, or "stable"',
    );
  }
}
