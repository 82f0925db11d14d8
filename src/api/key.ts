/** Identifies an object or a release: in a store, in the queue and in messages. */
export function keyOf({ namespace, name }: { namespace: string; name: string }): string {
  return `${namespace}/${name}`;
}
