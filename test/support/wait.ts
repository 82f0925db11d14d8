import { setTimeout as delay } from 'node:timers/promises';

/** Generous, because a loaded machine is slow; yet well short of Helm's timeout, which must never end a wait. */
const PATIENCE_SECONDS = Number(process.env.TEST_PATIENCE_SECONDS ?? 180);

export const KUBECTL_TIMEOUT = `--timeout=${PATIENCE_SECONDS}s`;

/** Gives up on a promise that does not settle. `describe` is called only then, so it can show the latest state. */
export async function patiently<T>(promise: Promise<T>, describe: () => string) {
  const timeout = new Error();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      timeout.message = `Waited ${PATIENCE_SECONDS} s for ${describe()}`;
      reject(timeout);
    }, PATIENCE_SECONDS * 1000);
  });
  try {
    return await Promise.race([promise, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

/** Repeats `check` until it stops throwing. Only for what cannot be watched, since each try may cost a process. */
export async function eventually<T>(check: () => Promise<T>) {
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  for (let pause = 50; ; pause = Math.min(2 * pause, 500)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(pause);
    }
  }
}
