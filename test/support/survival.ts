import { expect } from '@jest/globals';
import type { Namespace } from './namespace.js';

/** Notes the UIDs of these objects, given as `KIND/NAME`, so that one that is deleted and made again is noticed. */
export async function remember(namespace: Namespace, ...objects: string[]) {
  function find(object: string) {
    const [kind, name] = object.split('/');
    return namespace
      .get(kind, name)
      .catch((error) => (error.message.includes('(NotFound)') ? undefined : Promise.reject(error)));
  }

  /** Those that exist and are not on their way out. */
  async function standing() {
    const found = await Promise.all(objects.map(find));
    return found
      .filter((object) => object && !object.metadata.deletionTimestamp)
      .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.uid}`);
  }

  const original = await standing();
  expect(original).toHaveLength(objects.length);
  return {
    expectKept: async () => expect(await standing()).toEqual(original),
    expectDeleted: async () => expect(await standing()).toEqual([]),
  };
}
