/** The wait for a rollout. It fails early only for what is final, since a pod that crashes may yet heal. */
import { ApiError } from '../io/api-error.js';
import type { Served } from '../objects/live.js';
import type { ReleaseContext } from '../release/context.js';
import type { Finding, Observer } from './observer.js';

/** A rollout that is over by then has needed no look at its pods. */
const QUIET_MS = 1000;

/** `assess` is asked about each object whenever anything has changed, and may help it along. */
export async function untilHealthy(
  { request, log }: ReleaseContext,
  observer: Observer,
  objects: Served[],
  assess = (object: Served): Promise<Finding> => observer.assess(object),
): Promise<void> {
  const { tracker, pods } = observer;
  const startedAt = Date.now();
  const deadline = startedAt + 1000 * request.timeoutSeconds;
  const look = (object: Served): Promise<Finding> =>
    assess(object).catch((error: unknown) => {
      if (error instanceof ApiError) return { object, lack: error.message };
      throw error;
    });
  await tracker.track(objects);
  for (;;) {
    const isOver = Date.now() >= deadline;
    // The last word is the API server's, and not that of a watch which may have gone quiet.
    if (isOver) await tracker.track(objects);
    const findings = await Promise.all(objects.map(look));
    await observer.narrate(findings);
    const lacking = findings.filter(({ lack }) => lack);
    if (lacking.length === 0 && !tracker.error) break;

    observer.checkStillWanted();
    if (lacking.some(({ hasFailed }) => hasFailed)) throw await observer.failure('The rollout has failed', lacking);
    if (isOver || tracker.error?.code === 403) {
      observer.checkCanSee();
      throw await observer.failure(
        `The rollout was not healthy within its timeout of ${request.timeoutSeconds} seconds`,
        lacking,
      );
    }
    if (Date.now() >= startedAt + QUIET_MS) {
      await pods.start();
      observer.report('Waiting', () => tracker.error?.message ?? observer.describe(lacking));
    }
    await tracker.nextChange();
  }
  if (Date.now() >= startedAt + QUIET_MS) log.report('Working', 'The rollout is healthy.');
}
