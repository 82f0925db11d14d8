/** What deleting a HelmChart would do to its release. */
import { previewUninstall } from '../../../job-image/src/index.js';
import { dependenciesOf, holdOn, placeOf, succeeds, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { rehearseDeletion } from '../../reconcile/decide/rehearsal.js';
import { errorLine } from '../output/errors.js';
import { runAsLocalJob, type LocalHost } from './local-job.js';
import type { MergedCluster } from './merged-cluster.js';
import type { Preview } from './plans.js';

export interface Removal {
  /** What becomes of the release, as a sentence. */
  fate: string;
  /** The key of the HelmChart that takes the release over. */
  renamedTo?: string;
  /** Every object that would be deleted, those among them that hold data, and why each of the others stays. */
  deleted: string[];
  data: string[];
  kept: string[];
}

const NOTHING = { deleted: [], data: [], kept: [] };

export function successorsOf(chart: HelmChart, remaining: HelmChart[]): HelmChart[] {
  return remaining.filter((each) => succeeds(each, chart.metadata, chart.status?.release ?? placeOf(chart)));
}

/** `chart` is the live one, since its spec decides. `remaining` are the HelmCharts of the input. */
export async function previewRemoval(
  chart: HelmChart,
  remaining: HelmChart[],
  merged: MergedCluster,
  host: LocalHost,
): Promise<Preview> {
  const name = keyOf(chart.metadata);
  const successors = successorsOf(chart, remaining);
  const dependents = remaining.filter((each) => dependenciesOf(each).includes(name));
  const warnings = dependents.map(({ metadata }) => `HelmChart ${keyOf(metadata)} still depends on it.`);
  try {
    const state = rehearseDeletion(await merged.inputsOfRemoved(chart), successors);
    if (state.kind === 'Finished') {
      const [successor] = successors;
      const removal = {
        ...NOTHING,
        fate: leftInPlace(state.leftBecause),
        renamedTo: successor && keyOf(successor.metadata),
      };
      return { name, warnings, removal };
    }
    if (state.kind !== 'Uninstall') return { name, warnings, error: whyNotDeleted(chart, state) };

    const { command } = state;
    const { leftBecause, ...found } = await runAsLocalJob(command, host, (world) =>
      previewUninstall(command.request, world),
    );
    const hold = holdOn(chart) ? ['It is held, so the uninstall waits for `resume`.'] : [];
    const { deleted, data, kept } = found;
    const counts = `${deleted.length} to delete, ${kept.length} to leave in place`;
    const fate = leftBecause
      ? leftInPlace(leftBecause)
      : `Release ${keyOf(command.request.release)} is uninstalled: ${counts}.`;
    return { name, warnings: [...warnings, ...hold, ...found.warnings], removal: { fate, deleted, data, kept } };
  } catch (error) {
    return { name, warnings, error: errorLine(error) };
  }
}

function leftInPlace(because: string | undefined): string {
  return because ? `Its release is left in place: ${because}.` : 'It has no release.';
}

function whyNotDeleted({ spec }: HelmChart, state: object): string {
  if (spec.deletionProtection) return 'it is removed, but has deletionProtection. Unset that in an earlier change';
  return 'message' in state ? String(state.message) : 'it cannot be deleted';
}
