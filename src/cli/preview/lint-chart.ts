/**
 * All that the controller would say of one HelmChart. It stops at the first field that is invalid, so this asks it
 * again without that field, until the rest is valid.
 */
import type { Defaults } from '../../job/defaults.js';
import { distinctReferences, type Variables } from '../../job/related.js';
import type { Path } from '../../job/values/set.js';
import { rehearse } from '../../reconcile/decide/rehearsal.js';
import { isMap, type Content } from '../input/objects.js';
import { refusalsOf } from './admission.js';
import { findingAt, pathIn, spelled, type Finding } from './findings.js';
import { chartOf, NO_VARIABLES, type Manifest, type Manifests } from './manifests.js';

export interface Setting {
  manifests: Manifests;
  variables: Variables;
  defaults: Defaults;
}

const SOURCE = ['chart', 'repo', 'git', 'chartContent', 'authSecret'];
const SOME_CHART = { chart: 'oci://example.test/chart' };
/** These entries ask for nothing, and keep the others in their places. */
const BLANK_ENTRY: Record<string, object> = {
  valuesFrom: { kind: 'Secret', name: '', optional: true },
  valuesSecrets: { name: '', ignoreUpdates: true },
};

export function lintChart(manifest: Manifest, { manifests, variables, defaults }: Setting): Finding[] {
  const chart = chartOf(manifest);
  const overlay = manifests.get('HelmChartConfig', manifest.key);
  const refusals = refusalsOf('HelmChart', manifest.content);
  const findings = refusals.map(({ path, cause }) => findingAt(manifest, 'error', path, cause));
  if (refusals.some(({ path }) => path[0] === 'metadata' || path[0] === 'apiVersion') || !isMap(manifest.content.spec))
    return findings;

  const refusedIn = (each?: Manifest): Path[] =>
    each ? refusalsOf(each.kind, each.content).map(({ path }) => path) : [];
  let spec = refusals.map(({ path }) => path).reduce(without, chart.spec as Content);
  let config = refusedIn(overlay).reduce(without, (manifests.config(manifest.key) ?? {}) as Content);
  const objects = distinctReferences(spec, config).flatMap((each) => manifests.object(manifest.namespace, each) ?? []);
  const told = new Set(refusals.flatMap(({ cause, path }) => [spelled(path), ...(cause.match(/spec\.\w+/g) ?? [])]));
  const at = (level: Finding['level'], message: string): Finding =>
    findingAt((message.startsWith('HelmChartConfig') && overlay) || manifest, level, pathIn(message), message);

  for (let isIgnored = false; ;) {
    const state = rehearse({ chart: { ...chart, spec }, related: { config, variables, objects }, defaults, now: 0 });
    if (state.kind === 'Ignored') {
      [spec, isIgnored] = [{ ...spec, ignore: false, ignoreWhen: '' }, true];
      continue;
    }
    if (state.kind === 'Upgrade')
      return [...findings, ...state.command.warnings.map(({ message }) => at('warning', message))];
    if (state.kind !== 'Stalled' && state.kind !== 'Unmet') return findings;

    const { level, message } = verdictOn(state, isIgnored);
    const [path, isOfOverlay] = [pathIn(message), message.startsWith('HelmChartConfig')];
    // It would only say that a field is missing which has been taken out here.
    const follows =
      !isOfOverlay &&
      message.match(/spec\.\w+(?![\w[])/g)?.some((field) => told.has(field) && !(field.slice(5) in spec));
    if (!follows) findings.push(at(level, message));
    if (!isOfOverlay) told.add(spelled(path));

    const before = JSON.stringify([spec, config]);
    if (isOfOverlay) config = without(config, path);
    else
      spec =
        SOURCE.includes(String(path[1])) && (path[1] !== 'authSecret' || follows)
          ? withSomeChart(spec)
          : without(spec, path);
    if (JSON.stringify([spec, config]) === before) return findings;
  }
}

function verdictOn(
  { reason, message }: { reason: string; message: string },
  isIgnored: boolean,
): Pick<Finding, 'level' | 'message'> {
  if (reason === 'NotAllowed')
    return {
      level: 'unchecked',
      message: message.replace(
        /the controller's (\w+) does not allow this/,
        "it needs the leave of the controller's $1",
      ),
    };
  if (reason === 'ReferenceMissing' && message.endsWith('does not exist'))
    return { level: 'unchecked', message: message.replace(/does not exist$/, 'is not in the input, or is encrypted') };
  if (message.includes(NO_VARIABLES)) return { level: 'unchecked', message };
  return isIgnored
    ? { level: 'warning', message: `${message} (once the HelmChart is no longer ignored)` }
    : { level: 'error', message };
}

function without(spec: Content, [root, name = '', index]: Path): Content {
  if (root !== 'spec') return spec;
  const { [name]: value, ...rest } = spec;
  const blank = BLANK_ENTRY[name];
  return blank && Array.isArray(value) && typeof index === 'number'
    ? { ...spec, [name]: value.with(index, blank) }
    : rest;
}

function withSomeChart(spec: Content): Content {
  return { ...SOURCE.map((name) => ['spec', name]).reduce(without, spec), ...SOME_CHART };
}
