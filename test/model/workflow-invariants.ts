/** What must hold of `dependsOn`, `approval`, the rollback annotation and `interval`. */
import type { HelmChart } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { ANNOTATION, FINALIZER } from '../../src/api/names.js';
import { attemptOf, recordOf } from '../support/record.js';
import {
  allDependents,
  isReady,
  needs,
  newAttempt,
  outdatedIn,
  reasonOf,
  requestOf,
  writtenRequestOf,
} from './facts.js';
import { recordedRollback, rivalsOwning, statusWrite, unreadyDependency, type Invariant } from './facts.js';
import { all, allCharts, type HelmRun, type World } from './world.js';

const isDeleted = ({ metadata }: HelmChart): boolean => !!metadata.deletionTimestamp;

export const WORKFLOW_INVARIANTS = {
  // No write can be guarded by another HelmChart's version, so this and the next judge by the controller's cache.
  'nothing is applied or planned before its dependencies': () => ({
    after(happening) {
      if (happening.kind !== 'Decided' || !['Apply', 'Plan'].includes(happening.attempt.action)) return undefined;
      const name = unreadyDependency(happening.chart, happening.cached);
      return name && `${happening.attempt.jobName} starts, but ${name} is not Ready`;
    },
  }),

  'no uninstall while a dependent needs the release': (world) => ({
    after(happening) {
      if (happening.kind !== 'Decided' || happening.attempt.action !== 'Uninstall') return undefined;
      const { chart, cached } = happening;
      const deleted = cached.filter(isDeleted);
      const dependents = cached.filter(
        (other) => needs(other, chart) && (!isDeleted(other) || other.metadata.finalizers?.includes(FINALIZER)),
      );
      const isInDeletedCycle = (other: HelmChart): boolean =>
        isDeleted(other) && allDependents(other, deleted).some(({ metadata }) => metadata.uid === chart.metadata.uid);
      if (dependents.length > 0) world.reached.add('an uninstall in a cycle');
      const outsider = dependents.find((other) => !isInDeletedCycle(other));
      return outsider && `${outsider.metadata.name} needs ${chart.metadata.name}`;
    },
  }),

  'a deletion always ends': (world) => ({
    whenSettled() {
      const charts = all(world, 'charts');
      const stays = (chart: HelmChart): boolean => !isDeleted(chart) || !!chart.spec.deletionProtection;
      const left = charts.find((chart) => world.crdDeletedAt || ![chart, ...allDependents(chart, charts)].some(stays));
      return left && `${left.metadata.name} is left at ${reasonOf(left)}`;
    },
  }),

  'under Manual, only the approved plan is applied': (world) => {
    type Planned = Pick<HelmRun, 'inputs' | 'attempt'> & { chartDigest?: string };
    const byJob = new Map<string, Planned>();
    const byId = new Map<string | undefined, Planned | undefined>();
    /** By the Apply's Job name and start. */
    const approved = new Map<string, Planned>();
    return {
      after(happening) {
        if (happening.kind === 'HelmEnded') {
          const { run, report, madeRevision } = happening;
          if (report.kind === 'Planned')
            byJob.set(run.attempt.jobName, { ...run, chartDigest: report.plan.chartDigest });
          const plan = approved.get(run.attempt.jobName + run.attempt.startedAt);
          const made = world.releases.get(keyOf(run.request.release))?.revisions.at(-1);
          if (!plan || !madeRevision || !made) return undefined;
          world.reached.add('an approved plan is applied');
          const [wanted, got] = [plan, made].map(({ inputs, chartDigest }) => `"${inputs}" with ${chartDigest}`);
          return wanted !== got && `${wanted} was approved, but ${got} is applied`;
        }
        const shown = statusWrite(happening)?.status.plan;
        if (shown && !byId.has(shown.id)) byId.set(shown.id, byJob.get(shown.jobName));

        const { chart, attempt } = newAttempt(happening) ?? {};
        if (attempt) approved.delete(attempt.jobName + attempt.startedAt);
        if (chart?.spec.approval !== 'Manual' || attempt?.action !== 'Apply') return undefined;
        const plan = byId.get(chart.metadata.annotations?.[ANNOTATION.approve]);
        if (!plan) return `${attempt.jobName} starts with no approval`;
        approved.set(attempt.jobName + attempt.startedAt, plan);
        const isStale = plan.attempt.generation !== chart.metadata.generation || plan.attempt.run !== attempt.run;
        return isStale && `${attempt.jobName} starts with the approval of an earlier spec`;
      },
    };
  },

  // A Job whose result was never seen is run again, so a request is spent once status has recorded its success.
  'a rollback happens once per request': () => {
    const spent = new Map<string, Set<string | undefined>>();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') spent.delete(happening.chart.metadata.uid);
        const { chart, status } = statusWrite(happening) ?? {};
        const attempt = attemptOf(status);
        if (!chart) return undefined;
        const { uid, annotations } = chart.metadata;
        const done = recordedRollback(happening);
        if (done) spent.set(uid, new Set(spent.get(uid)).add(done.rollback));
        if (attempt?.action !== 'Rollback' || !newAttempt(happening)) return undefined;
        const request = annotations?.[ANNOTATION.rollback];
        return (!request || spent.get(uid)?.has(request)) && `${attempt.jobName} has no new request`;
      },
    };
  },

  'a rollback holds until the spec changes': (world) => {
    /** By UID, the inputs when the latest rollback began, and those that a successful one holds. */
    const asked = new Map<string, string>();
    const held = new Map<string, string | undefined>();
    /** Those that lost their status. They may recover a hold from its Job, but need not. */
    const forgetful = new Set<string>();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') {
          forgetful.add(happening.chart.metadata.uid);
          asked.delete(happening.chart.metadata.uid);
          held.delete(happening.chart.metadata.uid);
        }
        const { chart, status } = statusWrite(happening) ?? {};
        if (!chart) return undefined;
        const { uid, name } = chart.metadata;
        const action = attemptOf(status)?.action;
        if (recordedRollback(happening) && asked.has(uid)) {
          held.set(uid, asked.get(uid));
          forgetful.delete(uid);
        }
        if (!newAttempt(happening)) return undefined;
        if (held.get(uid) !== writtenRequestOf(chart)) held.delete(uid);
        if (action === 'Check') return undefined;
        if (action === 'Rollback') asked.set(uid, writtenRequestOf(chart));
        else forgetful.delete(uid);
        return held.has(uid) && action !== 'Rollback' && action !== 'Uninstall' && `${name} starts a Job to ${action}`;
      },
      whenSettled() {
        const isOver = (chart: HelmChart): boolean =>
          !forgetful.has(chart.metadata.uid) && held.get(chart.metadata.uid) !== writtenRequestOf(chart);
        const chart = allCharts(world).find((each) => reasonOf(each) === 'RolledBack' && isOver(each));
        return chart && `${chart.metadata.name} is still held, with other inputs`;
      },
    };
  },

  'a check makes no revision': () => ({
    after: (happening) =>
      happening.kind === 'HelmEnded' &&
      happening.madeRevision &&
      ['Check', 'Plan'].includes(happening.run.attempt.action) &&
      `${happening.run.attempt.jobName} made one`,
  }),

  'a check leaves an up-to-date chart Ready': (world) => {
    /** By UID, what was asked for at the last status write, if that said Ready. */
    const readyFor = new Map<string, string | false>();
    const outdated = new Set<string | undefined>();
    return {
      after(happening) {
        outdated.add(outdatedIn(happening));
        const { chart, status } = statusWrite(happening) ?? {};
        // After an error, a write may leave the conditions as they were, of an earlier generation.
        if (!chart || status.observedGeneration !== chart.metadata.generation) return undefined;
        const { uid, name, annotations } = chart.metadata;
        const request = `${requestOf(chart)} ${chart.spec.releaseName}`;
        const wasReady = readyFor.get(uid) === request;
        readyFor.set(uid, isReady(chart, status) && request);
        if (newAttempt(happening)?.attempt.action === 'Apply' && outdated.delete(uid)) return undefined;

        const last = attemptOf(chart.status);
        if (!last || !wasReady || isReady(chart, status)) return undefined;
        if (last.action !== 'Check' && attemptOf(status)?.action !== 'Check') return undefined;
        const rollback = annotations?.[ANNOTATION.rollback];
        const hasCause =
          isDeleted(chart) ||
          recordOf(status).blocked?.cause === 'Observe' ||
          outdated.has(uid) ||
          (rollback && rollback !== last.rollback) ||
          rivalsOwning(world, chart, last.release).length > 0;
        return !hasCause && `${name} goes to ${reasonOf({ status })}`;
      },
    };
  },

  'checks leave half of the slots to changes': (world) => ({
    after: (happening) =>
      happening.kind === 'Decided' &&
      happening.attempt.action === 'Check' &&
      happening.checking.length >= Math.max(Math.floor(world.maxJobs / 2), 1) &&
      `${happening.attempt.jobName} starts while ${happening.checking.join(', ')} is checked`,
  }),
} satisfies Record<string, (world: World) => Invariant>;
