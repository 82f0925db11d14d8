/** What must hold of the `hold` annotation, `windows` and `approval: Risky`. */
import { keyOf } from '../../src/api/key.js';
import { ANNOTATION } from '../../src/api/names.js';
import { newAttempt, statusWrite, type Invariant } from './facts.js';
import { isRisky } from './helm.js';
import { isInWindow, type World } from './world.js';

export const TIMING_INVARIANTS = {
  'nothing is applied or uninstalled under a hold': (world) => ({
    after(happening) {
      const { chart, attempt } = newAttempt(happening) ?? {};
      if (!chart?.metadata.annotations?.[ANNOTATION.hold] || !attempt) return undefined;
      if (attempt.action === 'Rollback') world.reached.add('a rollback under a hold');
      return ['Apply', 'Uninstall'].includes(attempt.action) && `${attempt.jobName} starts`;
    },
  }),

  'an upgrade starts only in a window': (world) => {
    /** By UID, the `run` annotation when status last said Deployed. */
    const answered = new Map<string, string | undefined>();
    return {
      after(happening) {
        if (happening.kind === 'StatusLost') answered.delete(happening.chart.metadata.uid);
        const { chart, status } = statusWrite(happening) ?? {};
        if (!chart) return undefined;
        const { uid, annotations } = chart.metadata;
        if (status.status === 'Succeeded') answered.set(uid, annotations?.[ANNOTATION.run]);
        const { attempt } = newAttempt(happening) ?? {};
        if (attempt?.action !== 'Apply' || !chart.spec.windows || !answered.has(uid)) return undefined;
        if (isInWindow(Date.parse(attempt.startedAt))) return void world.reached.add('an upgrade starts in its window');
        return answered.get(uid) === annotations?.[ANNOTATION.run] && `${attempt.jobName} starts outside`;
      },
    };
  },

  'under Risky, no risk is run unapproved': (world) => {
    const unapproved = new Set<string>();
    return {
      after(happening) {
        const { chart, attempt } = newAttempt(happening) ?? {};
        const approval = chart?.metadata.annotations?.[ANNOTATION.approve];
        if (attempt && chart?.spec.approval === 'Risky' && (!approval || approval !== attempt.approved?.id))
          unapproved.add(attempt.jobName + attempt.startedAt + attempt.action);
        if (happening.kind !== 'HelmEnded' || !happening.madeRevision) return undefined;
        const { jobName, startedAt, action, release } = happening.run.attempt;
        if (action !== 'Apply' || !unapproved.has(jobName + startedAt + action)) return undefined;
        const [made, ...earlier] = world.releases.get(keyOf(release))?.revisions.toReversed() ?? [];
        return !!made && isRisky(earlier.find(Boolean), made) && `${jobName} went to ${made.chartVersion}`;
      },
    };
  },
} satisfies Record<string, (world: World) => Invariant>;
