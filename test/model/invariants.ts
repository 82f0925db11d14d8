/** What must hold. Each judges by the world and its own memory, never by the controller's reasoning. */
import type { HelmChart } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { ANNOTATION, LABEL } from '../../src/api/names.js';
import { recordOf } from '../support/record.js';
import { unconverged } from './convergence.js';
import { ERROR_INVARIANTS } from './error-invariants.js';
import {
  isReady,
  newAttempt,
  notApplied,
  outdatedIn,
  requestOf,
  rivalsOwning,
  statusWrite,
  successorAmong,
  type Invariant,
} from './facts.js';
import { ROLLOUT_INVARIANTS } from './rollout-invariants.js';
import { TIMING_INVARIANTS } from './timing-invariants.js';
import { WORKFLOW_INVARIANTS } from './workflow-invariants.js';
import { allCharts, type World } from './world.js';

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
        // No write can be guarded by another HelmChart's version, so a successor is judged by the controller's cache.
        if (happening.kind === 'Decided' && happening.attempt.action === 'Uninstall') {
          const successor = successorAmong(happening.cached, happening.chart.metadata.name, happening.attempt.release);
          return successor && `${successor.metadata.name} would take the release over`;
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
    const placedRequestOf = (chart: HelmChart): string => `${requestOf(chart)} ${chart.spec.releaseName}`;
    const outdated = new Set<string | undefined>();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') fulfilled.delete(happening.chart.metadata.uid);
        outdated.add(outdatedIn(happening));
        const { chart, status } = statusWrite(happening) ?? {};
        if (!chart) return undefined;
        const { uid, name } = chart.metadata;
        if (isReady(chart, status)) fulfilled.set(uid, placedRequestOf(chart));
        const action = newAttempt(happening)?.attempt.action;
        if (!action || action === 'Uninstall') return undefined;
        if (chart.spec.ignore) return `${name} is ignored`;
        if (action === 'Check') return !chart.spec.interval && `${name} has no interval`;
        const hasCause = action === 'Rollback' || outdated.has(uid) || fulfilled.get(uid) !== placedRequestOf(chart);
        if (!hasCause) return `${name} was Ready with the same inputs`;
        if (action !== 'Plan') fulfilled.delete(uid);
        if (action === 'Apply') outdated.delete(uid);
        return undefined;
      },
    };
  },

  'always convergence to the last spec': (world) => ({
    whenSettled: () =>
      allCharts(world)
        .map((chart) => unconverged(world, chart))
        .find(Boolean),
  }),

  'a deleted HelmChart takes its release along': (world) => {
    const hasForgotten = new Set<string>();
    /** By UID, those whose uninstall Job has found a successor. */
    const succeeded = new Set<string | undefined>();
    return {
      after(happening) {
        if (happening.kind === 'HelmEnded' && happening.report.warnings?.some(({ reason }) => reason === 'ReleaseLeft'))
          succeeded.add(happening.run.pod.metadata.labels?.[LABEL.chartUid]);
        if (happening.kind === 'StatusLost') hasForgotten.add(happening.chart.metadata.uid);
        if (happening.kind !== 'Wrote' || happening.step.kind !== 'SetFinalizers') return undefined;
        const { chart, step, cached = [] } = happening;
        if (!chart || step.finalizers.length > 0 || chart.spec.deletionPolicy === 'Orphan') return undefined;
        // Without its status a HelmChart may not know of its release, and leaving that is the safe mistake.
        if (world.crdDeletedAt || hasForgotten.has(chart.metadata.uid) || !recordOf(chart.status).release?.digest)
          return false;
        if (succeeded.has(chart.metadata.uid) || successorAmong(cached, chart.metadata.name, chart.status.release))
          return void world.reached.add('a release is left to a successor');
        const release = keyOf(chart.status.release);
        return world.releases.get(release)?.owner === keyOf(chart.metadata) && `${release} is still there`;
      },
    };
  },

  'data is deleted only by an approved plan that names it': () => {
    /** The data that each plan names, by its Job's name and then by the id that status has given it. */
    const byJob = new Map<string, string[]>();
    const byId = new Map<string | undefined, string[] | undefined>();
    /** By a Job's name and start, what the plan names that its HelmChart approved at that moment. */
    const approved = new Map<string, string[] | undefined>();
    return {
      after(happening) {
        if (happening.kind === 'DataDeleted') {
          const { attempt, object } = happening;
          const named = approved.get(attempt.jobName + attempt.startedAt);
          return !named?.includes(object) && `${attempt.jobName} deletes ${object}`;
        }
        if (happening.kind === 'HelmEnded' && happening.report.kind === 'Planned') {
          const named = happening.report.plan.changes.flatMap(({ destructive, object }) => (destructive ? object : []));
          byJob.set(happening.run.attempt.jobName, named);
        }
        const shown = statusWrite(happening)?.status.plan;
        if (shown && !byId.has(shown.id)) byId.set(shown.id, byJob.get(shown.jobName));
        const { chart, attempt } = newAttempt(happening) ?? {};
        const approval = chart?.metadata.annotations?.[ANNOTATION.approve];
        if (attempt) approved.set(attempt.jobName + attempt.startedAt, byId.get(approval));
        return undefined;
      },
    };
  },

  ...WORKFLOW_INVARIANTS,
  ...TIMING_INVARIANTS,
  ...ROLLOUT_INVARIANTS,
  ...ERROR_INVARIANTS,
} satisfies Record<string, (world: World) => Invariant>;
