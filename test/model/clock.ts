/** Puts the controller's time and timers in the model's hands. */
import type { World } from './world.js';

export interface Timer {
  at: number;
  fire: () => void;
}

export async function withClock<T>(world: World, run: () => Promise<T>): Promise<T> {
  const real = { setTimeout, clearTimeout, now: Date.now };
  Date.now = () => world.now;
  Object.assign(globalThis, {
    setTimeout: (fire: () => void, ms: number): Timer => {
      const timer = { at: world.now + ms, fire, unref: () => undefined };
      world.timers.add(timer);
      return timer;
    },
    clearTimeout: (timer: Timer) => world.timers.delete(timer),
  });
  try {
    return await run();
  } finally {
    Date.now = real.now;
    Object.assign(globalThis, { setTimeout: real.setTimeout, clearTimeout: real.clearTimeout });
  }
}

/** Resolves once the controller waits for nothing but the model. */
export function idle(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
