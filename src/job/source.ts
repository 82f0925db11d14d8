/** Turns the ways in which people write `chart` and `repo` into the one that Helm takes. */
import type { Spec } from '../api/spec.js';
import { InvalidInput } from './invalid.js';

export interface Source {
  chart: string;
  repo?: string;
  version?: string;
}

const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

/** The source as the user wrote it, less the stray white space. */
export function writtenSource(spec: Spec): Source {
  return { chart: spec.chart.trim(), repo: spec.repo?.trim() || undefined, version: spec.version?.trim() || undefined };
}

export function resolveSource(written: Source, stableRepoUrl: string): Source {
  check(written);
  const { chart, version } = written;
  if (isUrl(chart)) return { chart, version };
  const repo = written.repo ?? (chart.startsWith('stable/') ? 'stable' : undefined);
  // With a slash it may be a path in the user's image, or a repository that the image knows.
  if (repo === undefined && chart.includes('/')) return { chart, version };
  if (repo === undefined) throw new InvalidInput('InvalidSpec', 'spec.repo', 'is missing, and spec.chart is not a URL');
  if (repo.startsWith('oci://')) return { chart: `${repo.replace(/\/+$/, '')}/${chart}`, version };
  // "bitnami/nginx" is what a chart's README says; the part before the slash is only a local name for the repo.
  return { chart: chart.replace(/^[\w.-]+\/(?=[^-])/, ''), repo: repo === 'stable' ? stableRepoUrl : repo, version };
}

/** Whether the same source may give another chart tomorrow, and naming the version would prevent that. */
export function isFloating({ chart, version }: Source): boolean {
  const namesItsContent = chart.startsWith('oci://') ? /[:@][^/]*$/.test(chart) : isUrl(chart);
  return !namesItsContent && !EXACT_VERSION.test(version ?? '');
}

function check({ chart, repo, version }: Source): void {
  if (!chart) throw new InvalidInput('InvalidSpec', 'spec.chart', 'is empty');
  if (chart.startsWith('-')) throw new InvalidInput('InvalidSpec', 'spec.chart', 'must not start with "-"');
  for (const [field, text = ''] of Object.entries({ chart, repo, version })) {
    if (/\p{Cc}/u.test(text)) throw new InvalidInput('InvalidSpec', `spec.${field}`, 'must be one line of text');
    if (/^\w+:\/\/[^/]*@/.test(text))
      throw new InvalidInput('InvalidSpec', `spec.${field}`, 'must hold no credentials');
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
