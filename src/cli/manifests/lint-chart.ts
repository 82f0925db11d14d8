/** Finds the errors and warnings that the API server and the controller would report for one HelmChart. */
import type { Defaults } from '../../job/defaults.js';
import { distinctReferences, type Variables } from '../../job/related.js';
import { spelled } from '../../job/validation/field.js';
import { orInvalid, type Problem } from '../../job/validation/invalid.js';
import { validate } from '../../job/validation/validate.js';
import { whyIgnored } from '../../job/values/templates.js';
import { isMap, type Content } from '../input/objects.js';
import { findingOf, refusalFindings, type Finding } from './findings.js';
import { chartOf, NO_VARIABLES, specOf, type Manifest, type Manifests } from './manifests.js';

const SOURCE = ['chart', 'repo', 'git', 'chartContent'];

export interface LintContext {
  manifests: Manifests;
  variables: Variables;
  defaults: Defaults;
}

export function lintChart(manifest: Manifest, { manifests, variables, defaults }: LintContext): Finding[] {
  const findings = refusalFindings(manifest);
  const isBeyondSpec = manifest.refusals.some(({ path }) => path[0] === 'metadata' || path[0] === 'apiVersion');
  if (isBeyondSpec || !isMap(manifest.content.spec)) return findings;

  const overlay = manifests.get('HelmChartConfig', manifest.key);
  const [spec, config] = [admittedSpec(manifest), overlay && admittedSpec(overlay)];
  const objects = distinctReferences(spec, config).flatMap((each) => manifests.object(manifest.namespace, each) ?? []);
  const related = { config, variables, objects };
  const refused = refusedFields(manifest);
  // The schema's findings already cover a refused or missing source, so it is not reported again.
  const lacksSource = SOURCE.some((name) => refused.includes(name)) || !SOURCE.some((name) => name in spec);
  const isUnreported = ({ path: [, name], isInConfig }: Problem): boolean =>
    !!isInConfig || ![...refused, ...(lacksSource ? SOURCE : [])].includes(String(name));

  const isIgnored = typeof orInvalid(() => whyIgnored(spec, related)) === 'string';
  const lacksVariables = 'problem' in variables && variables.problem === NO_VARIABLES;
  const problems = validate({ chart: { ...chartOf(manifest), spec }, related, defaults }).filter(isUnreported);
  return findings.concat(
    problems.map((problem) => {
      const { level, message } = verdictOn(problem, { isIgnored, lacksVariables });
      return findingOf((problem.isInConfig && overlay) || manifest, level, { ...problem, message });
    }),
  );
}

function verdictOn(
  { path, reason, message, needs }: Problem,
  { isIgnored, lacksVariables }: Record<'isIgnored' | 'lacksVariables', boolean>,
): Pick<Finding, 'level' | 'message'> {
  const unchecked = (cause: string) => ({ level: 'unchecked', message: `${spelled(path)}: ${cause}` }) as const;
  if (needs && 'setting' in needs) return unchecked(`the controller's ${needs.setting} has to allow this`);
  if (needs && 'object' in needs) return unchecked(`${needs.object} is not in the input, or is encrypted`);
  if (needs && lacksVariables) return unchecked(NO_VARIABLES);
  if (reason === 'DottedKey') return { level: 'warning', message };
  return isIgnored
    ? { level: 'warning', message: `${message} (once the HelmChart is no longer ignored)` }
    : { level: 'error', message };
}

function refusedFields({ refusals }: Manifest): string[] {
  return refusals.flatMap(({ path: [root, name] }) => (root === 'spec' && name ? String(name) : []));
}

function admittedSpec(manifest: Manifest): Content {
  const refused = refusedFields(manifest);
  return Object.fromEntries(Object.entries(specOf(manifest)).filter(([name]) => !refused.includes(name)));
}
