import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 120_000;

/** Polls, by default often enough for the wait to be timed. */
export async function until<T>(look: () => Promise<T | false | '' | undefined>, everyMs = 100) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await sleep(everyMs);
  }
  throw new Error(`Waited ${PATIENCE_MS / 1000} s for ${look}`);
}
