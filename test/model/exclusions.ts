/** Situations in which the controller can promise nothing. A scenario ends, unjudged from there on, if it meets one. */
import { owns, placeOf } from '../../src/api/chart.js';
import { keyOf } from '../../src/api/key.js';
import { LABEL } from '../../src/api/names.js';
import type { Attempt } from '../../src/api/status/memory.js';
import { attemptOf } from '../support/record.js';
import { all, type Happening, type World } from './world.js';

export const EXCLUSIONS: Record<string, (world: World) => (happening: Happening) => boolean> = {
  // With its pod deleted by force, its Job deleted and status lost, nothing in the cluster tells of this Helm.
  'a Helm process has left no trace': (world) => {
    const forgotten = new Set<object>();
    /** The attempts that a lost status had. The Job of one may be created only afterwards. */
    const unrecorded = new Set<string>();
    const idOf = (attempt?: Attempt): string => `${attempt?.jobName} ${attempt?.startedAt}`;
    return (happening) => {
      if (happening.kind === 'StatusLost') {
        const { uid } = happening.chart.metadata;
        for (const run of world.helms) if (run.pod.metadata.labels?.[LABEL.chartUid] === uid) forgotten.add(run);
        unrecorded.add(idOf(attemptOf(happening.chart.status)));
      }
      const { pods, jobs } = world.objects;
      return world.helms.some((run) => {
        const { name, ownerReferences: [job] = [] } = run.pod.metadata;
        const isForgotten = forgotten.has(run) || unrecorded.has(idOf(run.attempt));
        return isForgotten && !pods.has(name) && jobs.get(job?.name ?? '')?.metadata.uid !== job?.uid;
      });
    };
  },

  // The pod starts between the live read and the Job's deletion, and is then deleted by force. Only a wait after every
  // cancelled Job would cover this, and a corrected spec is meant to run at once.
  'a pod starts as its Job is cancelled, and is deleted by force': (world) => () =>
    world.helms.some(({ pod: { metadata } }) => {
      const isItsAttempt = (jobName: string): boolean => jobName === metadata.ownerReferences?.[0]?.name;
      const attempts = all(world, 'charts').flatMap(({ status }) => attemptOf(status) ?? []);
      return (
        !world.objects.pods.has(metadata.name) &&
        attempts.some(({ jobName, outcome }) => isItsAttempt(jobName) && outcome?.result === 'Cancelled')
      );
    }),

  // Status is the only record of ownership that a rival can see, so the release looks like one that was orphaned.
  'a rival takes a release while its owner has no status': (world) => {
    const forgetful = new Set<string>();
    return (happening) => {
      if (happening.kind === 'StatusLost') forgetful.add(happening.chart.metadata.uid);
      if (happening.kind === 'HelmEnded' && happening.madeRevision) {
        const { chart, release } = happening.run.request;
        return all(world, 'charts').some(
          (other) =>
            !other.status &&
            forgetful.has(other.metadata.uid) &&
            keyOf(other.metadata) !== keyOf(chart) &&
            keyOf(placeOf(other)) === keyOf(release),
        );
      }
      if (happening.kind !== 'Wrote' || happening.step.kind !== 'SetStatus') return false;
      const { chart, step, decision } = happening;
      const release = attemptOf(step.status)?.release;
      if (!release || !decision.steps.some(({ kind }) => kind === 'CreateJob')) return false;
      const held = world.releases.get(keyOf(release));
      const owner = all(world, 'charts').find(({ metadata }) => held?.wasDeployed && keyOf(metadata) === held.owner);
      const uid = owner?.metadata.uid ?? '';
      return !!owner && uid !== chart?.metadata.uid && forgetful.has(uid) && !owns(owner, release);
    };
  },
};
