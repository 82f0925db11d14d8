/** What must hold while requests keep failing. */
import { keyOf } from '../../src/api/key.js';
import { attemptOf, recordOf } from '../support/record.js';
import type { Invariant } from './facts.js';
import { INJECTED } from './faults.js';
import { all, type World } from './world.js';

/** Longer than the longest delay between two passes that fail. */
const RECENT_MS = 11_000;
/** The first failures go unreported, since most errors are over at once. */
const LASTING_MS = 5000;

function leakedSlots(world: World, slotsHeld: number): string | false {
  const unfinished = all(world, 'jobs').filter(({ status }) => !status);
  const mayRunUnseen = all(world, 'charts').filter(
    ({ status }) => Date.parse(attemptOf(status)?.outcome?.quietAt ?? '') > world.now,
  );
  const needed = unfinished.length + mayRunUnseen.length + world.helms.length;
  return slotsHeld > needed && `${slotsHeld} slots are held, and ${needed} Jobs may be at work`;
}

export const ERROR_INVARIANTS = {
  'no slot leaks': (world) => ({
    whenStuck: (slotsHeld) => leakedSlots(world, slotsHeld),
    whenSettled: (slotsHeld) => leakedSlots(world, slotsHeld),
  }),

  'a blocked chart says why': (world) => {
    /** By key, when the passes have failed that follow each other closely. */
    const failures = new Map<string, number[]>();
    return {
      after(happening) {
        if (happening.kind === 'FaultsChanged') failures.clear();
        // A deletion that lands without an answer is progress, and the next pass succeeds.
        if (happening.kind === 'Wrote' && happening.chart && happening.step.kind.startsWith('Delete'))
          failures.delete(keyOf(happening.chart.metadata));
        if (happening.kind !== 'PassFailed' || !happening.error.includes(INJECTED)) return undefined;
        const earlier = failures.get(happening.key) ?? [];
        failures.set(happening.key, [...(world.now - (earlier.at(-1) ?? 0) < RECENT_MS ? earlier : []), world.now]);
        return undefined;
      },
      whenStuck() {
        // Nothing can be said then.
        if (world.faults.some(({ target }) => target === 'anything' || target === 'writes of HelmCharts')) return false;
        const silent = all(world, 'charts').find(({ metadata, status }) => {
          if (!world.failing.has(keyOf(metadata))) return false;
          const times = failures.get(keyOf(metadata)) ?? [];
          const [first = world.now, last = 0] = [times[0], times.at(-1)];
          if (last - first < LASTING_MS || world.now - last > RECENT_MS) return false;
          world.reached.add('a chart is blocked for long');
          return !JSON.stringify([status?.conditions, recordOf(status).blocked, status?.check]).includes(INJECTED);
        });
        return silent && `${silent.metadata.name} has the status ${JSON.stringify(silent.status)}`;
      },
    };
  },
} satisfies Record<string, (world: World) => Invariant>;
