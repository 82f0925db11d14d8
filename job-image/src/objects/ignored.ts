/** The fields that `driftIgnore` names. */
import type { RunnerOptions } from '../../../src/api/runner/request.js';
import { stepsOf } from './json-patch.js';
import type { KubeObject } from './manifest.js';

type Rules = NonNullable<RunnerOptions['driftIgnore']>;

const FLUX_SWITCH = 'helm.toolkit.fluxcd.io/driftDetection';

/** Charts and patches that were written for Flux say so on the object itself. */
export function isExempt({ metadata: { labels, annotations } }: KubeObject): boolean {
  return [labels, annotations].some((each) => each?.[FLUX_SWITCH] === 'disabled');
}

/** As JSON Pointers, in which "" is the whole object. */
export function ignoredPaths(rules: Rules, { kind, metadata }: KubeObject): string[] {
  return rules
    .filter((rule) => (rule.kind ?? kind) === kind && (rule.name ?? metadata.name) === metadata.name)
    .flatMap(({ paths = [''] }) => paths);
}

/** The rendered object, with the live value at each path that both have. */
export function withLiveValues(rendered: unknown, live: unknown, paths: string[]): unknown {
  return paths.reduce((result, path) => withLiveValue(result, live, stepsOf(path)), rendered);
}

function withLiveValue(rendered: unknown, live: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return live;
  if (!has(rendered, step) || !has(live, step)) return rendered;
  const value = withLiveValue(rendered[step], live[step], rest);
  return Array.isArray(rendered) ? rendered.with(Number(step), value) : { ...rendered, [step]: value };
}

function has(container: unknown, key: string): container is Record<string, unknown> {
  return typeof container === 'object' && container !== null && Object.keys(container).includes(key);
}
