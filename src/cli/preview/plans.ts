/** Makes the plan that a HelmChart would get, by running its Job on this machine. */
import { execute, type ChartFiles, type Execution, type Presentation } from '../../../job-image/src/index.js';
import { advanceApprovalsIn, holdOn, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Spec } from '../../api/spec/spec.js';
import { approvalOf } from '../../job/defaults.js';
import { rehearse, type Rehearsal } from '../../reconcile/decide/rehearsal.js';
import { errorLine } from '../output/errors.js';
import { refusalsOf } from '../manifests/admission.js';
import { placeIn, refusalFindings } from '../manifests/findings.js';
import { runAsLocalJob, type LocalHost } from './local-job.js';
import type { Manifest } from '../manifests/manifests.js';
import type { MergedCluster, AffectedChart } from './merged-cluster.js';
import type { Removal } from './removals.js';
import { valuesNoLongerRead, warningsOf } from './warnings.js';

const LACKS_RIGHT = /User "[^"]*" cannot .*|user "[^"]*" .*is attempting to grant RBAC permissions/;

/** With neither `error` nor `change`, nothing would be applied. */
export interface Preview {
  /** The HelmChart's key, or a file that could not be read. */
  name: string;
  error?: string;
  /** Why there is no plan, unless the chart is simply up to date. */
  remark?: string;
  change?: Omit<Presentation, 'warnings'>;
  /** Set instead of `change` for a HelmChart that is deleted. */
  removal?: Removal;
  /** For a change that needs approval: the value of `approve-risks` that gives it, and whether the manifest has that. */
  approval?: { value: string; isGiven: boolean };
  /** The values that `formerChart` knows, and the planned chart does not. */
  unreadValues?: string[];
  warnings: string[];
  /** Set if planning failed for lack of a kind or an object, which another chart may create. */
  lacks?: 'Kind' | 'Object';
  /** Whether the chart cannot be planned until another one is applied. It then counts as changing. */
  awaitsAnotherChart?: boolean;
}

export interface Circumstances {
  expectsKinds?: boolean;
  /** The HelmChart that the same change deletes, and whose release this one takes over. */
  predecessor?: HelmChart;
  /** Makes the spec that is planned in place of the HelmChart's own. */
  edit?: (spec: Spec) => Spec;
  formerChart?: ChartFiles;
}

export async function previewOf(
  affected: AffectedChart,
  overlay: Manifest | undefined,
  merged: MergedCluster,
  { expectsKinds, predecessor, edit = (spec) => spec, formerChart, ...host }: LocalHost & Circumstances,
): Promise<Preview> {
  const { key: name, manifest, live } = affected;
  const refusals = [
    ...(manifest ? refusalFindings(manifest, refusalsOf(manifest.kind, manifest.content, live)) : []),
    ...(overlay ? refusalFindings(overlay) : []),
  ].map((each) => `${placeIn(each)}: ${each.message}`);
  if (refusals.length > 0) return { name, error: refusals.join('; '), warnings: [] };

  const warnings: string[] = [];
  try {
    const { withheld, ...inputs } = await merged.inputsOf(affected, predecessor);
    const given = { ...inputs, chart: { ...inputs.chart, spec: edit(inputs.chart.spec) } };
    warnings.push(
      ...withheld.map(
        (field) => `spec.${field} is not used, since the live HelmChart does not send that Secret to this source.`,
      ),
    );
    const [approval, before] = [given.chart, live].map((each) => each && approvalOf(each.spec, given.defaults));
    if (before && before !== approval) warnings.push(`spec.approval changes from ${before} to ${approval}.`);
    const state = rehearse(given);
    if (state.kind !== 'Upgrade') return { name, warnings, ...withoutUpgrade(state) };
    if (holdOn(given.chart)) warnings.push('It is held, so the change waits for `resume`.');
    return await runAsLocalJob(state.command, host, async (world) => {
      const { request } = state.command;
      const outcome = await execute(
        { ...request, expectsKinds, predecessor: predecessor && keyOf(predecessor.metadata) },
        world,
      );
      const lacks = outcome.kind === 'Failed' && lackIn(outcome.error);
      if (lacks) return { name, warnings, lacks, error: outcome.error.message };
      checkPlanned(outcome);
      const { inspection } = outcome;
      if (!inspection) return { name, warnings };
      warnings.push(...warningsOf(state.command, world.root, { ...inspection, ...outcome }));
      const change = inspection.presentation;
      const value = state.approvalFor(change.plan);
      const approval = change.needsApproval
        ? { value, isGiven: advanceApprovalsIn(given.chart).includes(value) }
        : undefined;
      const unreadValues = formerChart && valuesNoLongerRead(request, world.root, formerChart, inspection);
      return { name, warnings, change, approval, unreadValues };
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
  // A refusal that comes from the user's own rights is an error, and not a risk of the change.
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
