/** What must hold of a wait or a soak that is ended early. */
import { ANNOTATION } from '../../src/api/names.js';
import { newAttempt, requestOf, statusWrite, type Invariant } from './facts.js';
import { allCharts, type Chart, type World } from './world.js';

const wishOf = (chart: Chart): string =>
  [chart.metadata.generation, requestOf(chart), chart.metadata.annotations?.[ANNOTATION.rollback]].join();

export const ROLLOUT_INVARIANTS = {
  'only a newer change ends a wait, and that is no failure': (world) => {
    /** By UID, what was asked for when the attempt began, for as long as nothing else has been. */
    const unchanged = new Map<string, string>();
    return {
      after(happening) {
        const begun = newAttempt(happening)?.chart;
        if (begun) unchanged.set(begun.metadata.uid, wishOf(begun));
        if (happening.kind === 'StatusLost') unchanged.delete(happening.chart.metadata.uid);
        for (const chart of allCharts(world))
          if (unchanged.get(chart.metadata.uid) !== wishOf(chart)) unchanged.delete(chart.metadata.uid);
        if (happening.kind !== 'Wrote') return undefined;

        const { step, chart, decision } = happening;
        if (step.kind === 'EndWait')
          return unchanged.has(step.pod.chart.uid) && `nothing has changed for ${step.pod.metadata.name}`;
        const { failures = 0 } = statusWrite(happening)?.status ?? {};
        const isCancelled = decision.ended?.outcome?.result === 'Cancelled';
        return (
          isCancelled && failures > (chart?.status?.failures ?? 0) && `${decision.ended.jobName} counts as a failure`
        );
      },
    };
  },
} satisfies Record<string, (world: World) => Invariant>;
