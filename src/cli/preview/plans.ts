/** The plan that each HelmChart would get. */
import { execute, type Execution, type Presentation } from '../../../job-image/src/index.js';
import { approvalOf } from '../../job/defaults.js';
import { rehearse, type Rehearsal } from '../../reconcile/decide/rehearsal.js';
import { errorLine } from '../output/errors.js';
import { refusalsOf } from '../manifests/admission.js';
import { placeIn, refusalFindings } from '../manifests/findings.js';
import { asJob, type Machine } from './local-job.js';
import type { Manifest } from '../manifests/manifests.js';
import type { Merged, Subject } from './merged-cluster.js';
import { warningsOf } from './warnings.js';

const LACKS_RIGHT = /User "[^"]*" cannot .*|user "[^"]*" .*is attempting to grant RBAC permissions/;

/** With neither `error` nor `change`, nothing would be applied. */
export interface Preview {
  /** The HelmChart's key, or a file that could not be read. */
  name: string;
  error?: string;
  /** Why nothing would be applied, if that is news. */
  remark?: string;
  change?: Omit<Presentation, 'warnings'>;
  warnings: string[];
  /** What the error says that the cluster lacks. Another chart may bring that. */
  lacks?: 'Kind' | 'Object';
  /** Whether it is known to change, but cannot be planned before another chart is applied. */
  isUntried?: boolean;
}

export async function previewOf(
  subject: Subject,
  overlay: Manifest | undefined,
  merged: Merged,
  { expectsKinds, ...machine }: Machine & { expectsKinds?: boolean },
): Promise<Preview> {
  const { key: name, manifest, live } = subject;
  const refusals = [
    ...(manifest ? refusalFindings(manifest, refusalsOf(manifest.kind, manifest.content, live)) : []),
    ...(overlay ? refusalFindings(overlay) : []),
  ].map((each) => `${placeIn(each)}: ${each.message}`);
  if (refusals.length > 0) return { name, error: refusals.join('; '), warnings: [] };

  const warnings: string[] = [];
  try {
    const { withheld, ...given } = await merged.given(subject);
    warnings.push(
      ...withheld.map(
        (field) => `spec.${field} is not used, since the live HelmChart does not send that Secret to this source.`,
      ),
    );
    const [approval, before] = [given.chart, live].map((each) => each && approvalOf(each.spec, given.defaults));
    if (before && before !== approval) warnings.push(`spec.approval changes from ${before} to ${approval}.`);
    const state = rehearse(given);
    if (state.kind !== 'Upgrade') return { name, warnings, ...withoutUpgrade(state) };
    return await asJob(state.command, machine, async (world) => {
      const outcome = await execute({ ...state.command.request, expectsKinds }, world);
      const lacks = outcome.kind === 'Failed' && lackIn(outcome.error);
      if (lacks) return { name, warnings, lacks, error: outcome.error.message };
      checkPlanned(outcome);
      const { inspection } = outcome;
      if (inspection) warnings.push(...warningsOf(state.command, world.root, { ...inspection, ...outcome }));
      return { name, warnings, change: inspection?.presentation };
    });
  } catch (error) {
    const right = LACKS_RIGHT.exec(errorLine(error))?.[0];
    return {
      name,
      warnings,
      error: right ? `a right is missing, which even a dry run needs: ${right}` : errorLine(error),
    };
  }
}

function lackIn({ reason, mayHeal }: { reason: string; mayHeal?: boolean }): Preview['lacks'] {
  return reason === 'MissingAPI' ? 'Kind' : reason === 'RenderFailed' && mayHeal ? 'Object' : undefined;
}

function checkPlanned(outcome: Execution): void {
  if (outcome.kind === 'Failed') throw new Error(outcome.error.message);
  // That says something of whoever asks, and nothing of the change.
  const denied = outcome.inspection?.presentation.risks.find(({ message }) => LACKS_RIGHT.test(message));
  if (denied) throw new Error(denied.message);
}

function withoutUpgrade(state: Exclude<Rehearsal, { kind: 'Upgrade' }>): Pick<Preview, 'error' | 'remark' | 'lacks'> {
  if (state.kind === 'Unmet') return { error: state.message, lacks: 'Object' };
  if (state.kind === 'Deployed') return {};
  if (state.kind === 'Ignored') return { remark: `It is ignored, since ${state.because}.` };
  if (state.kind === 'RolledBack') return { remark: `It stays rolled back to revision ${parseInt(state.to)}.` };
  if (state.kind === 'Rollback') return { error: 'its annotation asks for a rollback, which has no plan' };
  return { error: 'message' in state ? state.message : 'it is being deleted' };
}
