import { Superseded } from '../io/failure.js';
import type { ReleaseContext } from './context.js';

/**
 * Marks the revision that this Job's Helm has created as failed, if that is still pending. Helm does not do so if the
 * gate has stopped it, nor for a rollback whose hook has failed.
 */
export async function closeRevision({ history }: ReleaseContext, created: number, cause: Error): Promise<void> {
  const [latest] = await history.list();
  if (latest?.number !== created || !latest.status.startsWith('pending-')) return;
  await history.markFailed(latest, cause instanceof Superseded ? cause.message : 'The rollout did not finish');
}
