/** A chart in Git. Whatever the spec says ends up on git's command line, so only a few plain forms are let through. */
import { posix } from 'node:path';
import type { Spec } from '../../api/spec/spec.js';
import { isHttp, isSsh } from '../../api/syntax/git-url.js';
import { SPEC } from '../validation/field.js';
import { InvalidInput } from '../validation/invalid.js';
import { checkText, withoutLogin } from './url.js';

type Git = NonNullable<Spec['git']>;

export interface GitSource {
  kind: 'Git';
  /** The folder in the repository. */
  chart: string;
  repo: string;
  /** The ref. */
  version?: string;
}

/** As the user wrote it, less any credentials. `./charts/web/` is the same folder as `charts/web`. */
export function writtenGit({ url, ref }: Git, chart = ''): { git: string; ref?: string; chart: string } {
  const folder = posix.join('.', chart.trim()).replace(/\/$/, '');
  return { git: withoutLogin(url), ref: ref?.trim() || undefined, chart: folder };
}

export function parseGit(git: Git, spec: Spec): GitSource {
  const refuse = (name: string, cause: string): never => {
    throw new InvalidInput('InvalidSpec', SPEC.at(...name.split('.')), cause);
  };
  const rival = (['repo', 'version', 'chartContent'] as const).find((field) => spec[field]?.trim());
  if (rival) refuse(rival, 'cannot go with spec.git, whose url and ref say which chart it is');
  const { git: url, ref, chart } = writtenGit(git, spec.chart);
  checkText({ 'git.url': url, 'git.ref': ref, chart });
  if (!isHttp(url) && !isSsh(url))
    refuse('git.url', 'must be https://HOST/PATH, http://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH');
  if (ref?.startsWith('-')) refuse('git.ref', 'must not start with "-"');
  if (chart.startsWith('-') || chart.includes(':')) refuse('chart', 'must be a folder in the repository of spec.git');
  if (leadsOut(chart)) refuse('chart', 'leads out of the repository');
  return { kind: 'Git', chart, repo: url, version: ref };
}

export function leadsOut(path: string): boolean {
  return /^(\/|\.\.(\/|$))/.test(posix.normalize(path));
}
