/**
 * All that the controller would say of one HelmChart. It stops at the first field that is invalid, so this asks it
 * again without that field, until the rest is valid.
 */
import type { Defaults } from '../../job/defaults.js';
import { distinctReferences, type Variables } from '../../job/related.js';
import { rehearse } from '../../reconcile/decide/rehearsal.js';
import { isMap } from '../input/objects.js';
import { findingAt, isAboutOverlay, pathIn, refusalFindings, type Finding } from './findings.js';
import { chartOf, NO_VARIABLES, type Manifest, type Manifests } from './manifests.js';
import { Remainder } from './remainder.js';

export interface Setting {
  manifests: Manifests;
  variables: Variables;
  defaults: Defaults;
}

export function lintChart(manifest: Manifest, { manifests, variables, defaults }: Setting): Finding[] {
  const findings = refusalFindings(manifest);
  const isBeyondSpec = manifest.refusals.some(({ path }) => path[0] === 'metadata' || path[0] === 'apiVersion');
  if (isBeyondSpec || !isMap(manifest.content.spec)) return findings;

  const chart = chartOf(manifest);
  const overlay = manifests.get('HelmChartConfig', manifest.key);
  const rest = new Remainder(manifest, overlay);
  const objects = distinctReferences(rest.spec, rest.config).flatMap(
    (each) => manifests.object(manifest.namespace, each) ?? [],
  );
  const at = (level: Finding['level'], message: string): Finding =>
    findingAt((isAboutOverlay(message) && overlay) || manifest, level, pathIn(message), message);

  for (;;) {
    const { spec, config } = rest;
    const state = rehearse({ chart: { ...chart, spec }, related: { config, variables, objects }, defaults, now: 0 });
    if (state.kind === 'Ignored') {
      rest.stopIgnoring();
      continue;
    }
    if (state.kind === 'Upgrade') findings.push(...state.command.warnings.map(({ message }) => at('warning', message)));
    if (state.kind !== 'Stalled' && state.kind !== 'Unmet') return findings;

    const { level, message } = verdictOn(state, rest.wasIgnored);
    if (!rest.explains(message)) findings.push(at(level, message));
    if (!rest.takeOut(message)) return findings;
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
