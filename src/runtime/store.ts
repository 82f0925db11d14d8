import { keyOf } from '../api/key.js';

export interface Versioned {
  metadata: { namespace: string; name: string; resourceVersion: string };
}

/** Objects by `namespace/name`, and by whatever groups each belongs to. */
export class Store<T extends Versioned> {
  readonly #objects = new Map<string, T>();
  readonly #groups = new Map<string, Set<T>>();
  /** Versions that our own writes have replaced, and that the watch may have yet to deliver. */
  readonly #replaced = new Map<string, Set<string>>();
  readonly #groupsOf: (object: T) => string[];
  readonly #onChange: (object: T, isCurrent: boolean) => void;
  readonly #isSame?: (before: T, after: T) => boolean;

  /** `onChange` is called with an object as it was, and then as it is, unless `isSame` says that nothing has changed. */
  constructor(
    groupsOf: (object: T) => string[],
    onChange: (object: T, isCurrent: boolean) => void,
    isSame?: (before: T, after: T) => boolean,
  ) {
    this.#isSame = isSame;
    this.#groupsOf = groupsOf;
    this.#onChange = onChange;
  }

  get(key: string): T | undefined {
    return this.#objects.get(key);
  }

  all(): T[] {
    return [...this.#objects.values()];
  }

  group(name: string): T[] {
    return [...(this.#groups.get(name) ?? [])];
  }

  /** Takes an object from a list or a watch. */
  put(object: T): void {
    const key = keyOf(object.metadata);
    if (this.#replaced.get(key)?.has(object.metadata.resourceVersion)) return;
    this.#replaced.delete(key);
    if (this.get(key)?.metadata.resourceVersion !== object.metadata.resourceVersion) this.#set(key, object);
  }

  /** Takes the result of a write that was conditional on `before`, so that the writer reads it back at once. */
  wrote(before: T, after: T): void {
    const key = keyOf(before.metadata);
    const version = before.metadata.resourceVersion;
    if (this.get(key)?.metadata.resourceVersion !== version || after.metadata.resourceVersion === version) return;
    this.#replaced.set(key, (this.#replaced.get(key) ?? new Set<string>()).add(version));
    this.#set(key, after);
  }

  /** Takes a better copy of the version that it has. */
  correct(object: T): void {
    const key = keyOf(object.metadata);
    if (this.get(key)?.metadata.resourceVersion === object.metadata.resourceVersion) this.#set(key, object);
  }

  delete(object: Versioned): void {
    this.#replaced.delete(keyOf(object.metadata));
    this.#set(keyOf(object.metadata), undefined);
  }

  /** Takes a complete list of a namespace, or of all of them if that is "". */
  replace(namespace: string, objects: T[]): void {
    const listed = new Set(objects.map(({ metadata }) => keyOf(metadata)));
    for (const [key, object] of this.#objects) {
      if (!listed.has(key) && (!namespace || object.metadata.namespace === namespace)) this.delete(object);
    }
    for (const object of objects) this.put(object);
  }

  #set(key: string, after: T | undefined): void {
    const before = this.get(key);
    if (before) {
      for (const name of this.#groupsOf(before)) {
        const group = this.#groups.get(name);
        if (group?.delete(before) && group.size === 0) this.#groups.delete(name);
      }
    }
    if (after) {
      this.#objects.set(key, after);
      for (const name of this.#groupsOf(after))
        this.#groups.set(name, (this.#groups.get(name) ?? new Set<T>()).add(after));
    } else {
      this.#objects.delete(key);
    }
    if (before && after && this.#isSame?.(before, after)) return;
    for (const object of [before, after]) if (object) this.#onChange(object, object === after);
  }
}
