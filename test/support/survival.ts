import { expect } from '@jest/globals';
import type { Namespace } from './namespace.js';

/** Notes the UIDs of these objects, given as `KIND/NAME`, so that one that is deleted and made again is noticed. */
export async function remember(namespace: Namespace, ...objects: string[]) {
  /** Those that exist and are not on their way out. */
  async function standing() {
    const found = JSON.parse((await namespace.kubectl('get', ...objects, '--ignore-not-found', '-o=json')) || 'null');
    return (found ? (found.items ?? [found]) : [])
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid}`);
  }

  const original = await standing();
  expect(original).toHaveLength(objects.length);
  return {
    expectKept: async () => expect(await standing()).toEqual(original),
    expectDeleted: async () => expect(await standing()).toEqual([]),
  };
}
