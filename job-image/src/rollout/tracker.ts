/** The live state of a release's objects, from one watch for each kind and namespace. */
import type { Subject } from '../../../src/workloads/health.js';
import type { ApiError } from '../io/api-error.js';
import type { Api, Metadata } from '../io/api.js';
import { Watch } from '../io/watch.js';
import type { Served } from '../objects/live.js';
import { isCrd } from '../objects/manifest.js';

/** A CRD can have a megabyte. */
const CRD_PAGE_SIZE = 10;
/** How often the clock and the request to stop are looked at. Neither costs a request. */
const TICK_MS = 250;

export type Tracked = Subject & { metadata: Metadata };

export class Tracker {
  readonly #api: Api;
  readonly #onChange: (object: Served, live: Tracked) => void;
  /** By collection. */
  readonly #watches = new Map<string, Watch<Tracked>>();
  readonly #ending = new AbortController();
  #wake: (() => void) | undefined;
  #hasNews = false;

  constructor(api: Api, onChange: (object: Served, live: Tracked) => void) {
    this.#api = api;
    this.#onChange = onChange;
  }

  /** Aborted once the tracker has stopped. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** Why some of the objects cannot be seen just now. */
  get error(): ApiError | undefined {
    return [...this.#watches.values()].find(({ error }) => error)?.error;
  }

  /** Resolves once what is known of the objects is at least as new as this call, unless the API server does not answer. */
  async track(objects: Served[]): Promise<void> {
    const groups = new Map<string, Map<string, Served>>();
    for (const object of objects) {
      const path = collectionOf(object);
      groups.set(path, (groups.get(path) ?? new Map<string, Served>()).set(object.metadata.name, object));
    }
    await Promise.all(
      [...groups].map(async ([path, members]) => {
        const known = this.#watches.get(path);
        await (known ?? this.#watch(path, members)).started;
        await known?.catchUp().catch((error: ApiError) => (known.error = error));
      }),
    );
  }

  get(object: Served): Tracked | undefined {
    return this.#watches.get(collectionOf(object))?.get(object.metadata.name);
  }

  lastSeen(object: Served): Tracked | undefined {
    return this.#watches.get(collectionOf(object))?.lastSeen(object.metadata.name);
  }

  /** Resolves once anything has changed since the last call, or after a moment. */
  async nextChange(): Promise<void> {
    if (!this.#hasNews) {
      let tick: NodeJS.Timeout | undefined;
      await new Promise<void>((wake) => (tick = setTimeout((this.#wake = wake), TICK_MS)));
      clearTimeout(tick);
    }
    this.#hasNews = false;
  }

  stop(): void {
    this.#ending.abort();
  }

  #watch(path: string, members: Map<string, Served>): Watch<Tracked> {
    const objects = [...members.values()];
    const areCrds = objects.some(isCrd);
    const keep = (live: Tracked): Tracked | undefined => {
      // The items of a list do not say what they are.
      const { apiVersion = '', kind } = members.get(live.metadata.name) ?? {};
      if (!kind) return undefined;
      return {
        ...live,
        apiVersion,
        kind,
        metadata: { ...live.metadata, managedFields: undefined },
        ...(areCrds && { spec: {} }),
      };
    };
    const onChange = (live: Tracked): void => {
      const object = members.get(live.metadata.name);
      if (object) this.#onChange(object, live);
      this.#hasNews = true;
      this.#wake?.();
    };
    const selectors = {
      ...(members.size === 1 && { fieldSelector: `metadata.name=${[...members.keys()].join()}` }),
      ...(areCrds && { labelSelector: 'app.kubernetes.io/managed-by=Helm' }),
    };
    const [pageSize, paths] = [areCrds ? CRD_PAGE_SIZE : undefined, objects.map((each) => each.path)];
    const watch = new Watch(this.#api, { path, selectors, pageSize, paths, keep, onChange }, this.signal);
    this.#watches.set(path, watch);
    return watch;
  }
}

function collectionOf({ path }: Served): string {
  return path.slice(0, path.lastIndexOf('/'));
}
