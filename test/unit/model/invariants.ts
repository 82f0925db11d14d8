/** What must hold. Each judges by the world and its own memory, never by the controller's reasoning. */
import { keyOf, owns, placeOf, type HelmChart } from '../../../src/api/chart.js';
import { ANNOTATION } from '../../../src/api/names.js';
import type { Attempt, Status } from '../../../src/api/status.js';
import { all, inputsOf, type Happening, type World } from './world.js';

/** Each check returns what is wrong, if anything is. */
type Verdict = string | false | undefined;
export interface Invariant {
  after?: (happening: Happening) => Verdict;
  whenSettled?: () => Verdict;
}

export const INVARIANTS = {
  'never two Helm processes on a release': (world) => ({
    after(happening) {
      if (happening.kind !== 'HelmStarted') return undefined;
      const release = keyOf(happening.run.request.release);
      const pods = world.helms.filter(({ request }) => keyOf(request.release) === release).map(({ pod }) => pod);
      return pods.length > 1 && `${pods.map(({ metadata }) => metadata.name).join(' and ')} work on ${release}`;
    },
  }),

  // Judged when the attempt is recorded: that write is the last one that a change of mind can stop.
  'never an uninstall unasked': (world) => {
    const deletedWithCrd = new Set<string>();
    const allowed = new Set<string>();
    return {
      after(happening) {
        if (happening.kind === 'DeletedWithCrd') deletedWithCrd.add(happening.chart.metadata.uid);
        if (happening.kind === 'HelmStarted' && happening.run.request.action === 'Uninstall') {
          const job = happening.run.pod.metadata.ownerReferences?.[0]?.name ?? '';
          return !allowed.has(job) && `${job} was never recorded as an uninstall`;
        }
        const { chart, attempt } = newAttempt(happening) ?? {};
        if (!chart || attempt?.action !== 'Uninstall') return undefined;
        allowed.add(attempt.jobName);
        if (!chart.metadata.deletionTimestamp) return 'the HelmChart is not deleted';
        if (deletedWithCrd.has(chart.metadata.uid)) return 'only the CRD was deleted';
        if (chart.spec.deletionPolicy === 'Orphan') return 'the policy is Orphan';
        if (chart.spec.deletionProtection) return 'the HelmChart is protected';
        const holder = world.releases.get(keyOf(attempt.release))?.owner;
        const rival = rivalsOwning(world, chart, attempt.release).find(({ metadata }) => keyOf(metadata) === holder);
        return rival && `the release belongs to ${holder}`;
      },
    };
  },

  'never Ready for a spec that was not applied': (world) => ({
    after(happening) {
      const { chart, status } = statusWrite(happening) ?? {};
      return chart && isReady(chart, status) && notApplied(world, chart);
    },
  }),

  'no Job without a cause': () => {
    /** By UID, the request whose success status has recorded. */
    const fulfilled = new Map<string, string>();
    const requestOf = ({ spec, metadata }: HelmChart): string =>
      [inputsOf(spec), spec.releaseName, metadata.annotations?.[ANNOTATION.run]].join();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') fulfilled.delete(happening.chart.metadata.uid);
        const { chart, status } = statusWrite(happening) ?? {};
        if (!chart) return undefined;
        const { uid, name } = chart.metadata;
        if (isReady(chart, status)) fulfilled.set(uid, requestOf(chart));
        if (newAttempt(happening)?.attempt.action !== 'Apply') return undefined;
        if (chart.spec.ignore) return `${name} is ignored`;
        if (fulfilled.get(uid) === requestOf(chart)) return `${name} was Ready with the same inputs`;
        fulfilled.delete(uid);
        return undefined;
      },
    };
  },

  'always convergence to the last spec': (world) => ({
    whenSettled: () =>
      all(world, 'charts')
        .map((chart) => unconverged(world, chart))
        .find(Boolean),
  }),

  'a deleted HelmChart takes its release along': (world) => {
    const hasForgotten = new Set<string>();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') hasForgotten.add(happening.chart.metadata.uid);
        if (happening.kind !== 'Wrote' || happening.step.kind !== 'SetFinalizers') return undefined;
        const { chart, step } = happening;
        if (!chart || step.finalizers.length > 0 || chart.spec.deletionPolicy === 'Orphan') return undefined;
        // Without its status a HelmChart may not know of its release, and leaving that is the safe mistake.
        if (world.crdDeletedAt || hasForgotten.has(chart.metadata.uid) || !chart.status?.release?.digest) return false;
        const release = keyOf(chart.status.release);
        return world.releases.get(release)?.owner === keyOf(chart.metadata) && `${release} is still there`;
      },
    };
  },
} satisfies Record<string, (world: World) => Invariant>;

function unconverged(world: World, chart: HelmChart): Verdict {
  const { metadata, spec, status } = chart;
  const { reason } = status?.conditions?.find(({ type }) => type === 'Ready') ?? {};
  const stuck = `${metadata.name} is left at ${reason}`;
  if (status?.observedGeneration !== metadata.generation) return `${stuck}, of an earlier generation`;
  if (metadata.deletionTimestamp) return !(spec.deletionProtection && !world.crdDeletedAt) && `${stuck}, deleted`;
  if (isReady(chart, status)) return notApplied(world, chart);
  if (spec.ignore) return reason !== 'Ignored' && stuck;
  if (reason === 'ReleaseMoved') return status.release?.name === spec.releaseName && stuck;
  if (reason === 'ReleaseConflict' && rivalsOwning(world, chart, placeOf(chart)).length > 0) return undefined;

  const hasFailed = status.attempt?.generation === metadata.generation && status.attempt.outcome?.result === 'Failed';
  const mayGiveUp =
    reason === 'ImmutableField' ||
    (spec.failurePolicy === 'abort' && (reason === 'WorkloadNotReady' || reason === 'HelmFailed')) ||
    (status.failures ?? 0) > (spec.backOffLimit ?? Infinity);
  return !(hasFailed && mayGiveUp) && stuck;
}

function notApplied(world: World, chart: HelmChart): Verdict {
  const held = world.releases.get(keyOf(placeOf(chart)))?.inputs;
  const wanted = inputsOf(chart.spec);
  return held !== wanted && `${chart.metadata.name} is Ready for "${wanted}", but the release holds "${held}"`;
}

function isReady({ metadata }: HelmChart, status?: Status): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && ready.observedGeneration === metadata.generation;
}

function rivalsOwning(world: World, chart: HelmChart, release: Attempt['release']): HelmChart[] {
  return all(world, 'charts').filter((other) => other.metadata.uid !== chart.metadata.uid && owns(other, release));
}

function statusWrite(happening: Happening): { chart: HelmChart; status: Status } | undefined {
  if (happening.kind !== 'Wrote' || happening.step.kind !== 'SetStatus' || !happening.chart) return undefined;
  return { chart: happening.chart, status: happening.step.status };
}

/** The attempt that a write begins, unlike one that it carries on or recovers from a Job. */
function newAttempt(happening: Happening): { chart: HelmChart; attempt: Attempt } | undefined {
  const { chart, status } = statusWrite(happening) ?? {};
  const isNew = happening.kind === 'Wrote' && happening.plan.steps.some(({ kind }) => kind === 'CreateJob');
  return isNew && chart && status?.attempt ? { chart, attempt: status.attempt } : undefined;
}
