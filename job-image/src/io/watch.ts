/** A copy of some objects of one collection, which a list and a watch keep current. */
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, errorIn, noAnswer } from './api-error.js';
import type { Api, Metadata } from './api.js';
import { withTimeout } from './timeout.js';

const WATCH_SECONDS = 300;
const RETRY_MS = 1000;

type Versioned = { metadata: Pick<Metadata, 'name' | 'resourceVersion'> };

export interface WatchOptions<T> {
  /** The collection. */
  path: string;
  selectors?: Partial<Record<'labelSelector' | 'fieldSelector', string>>;
  pageSize?: number;
  /** What is worth keeping of an object, if anything is. */
  keep: (object: T) => T | undefined;
  onChange: (object: T) => void;
  /** Where each object is read by itself, if the collection may not be listed or watched. Without them, it gives up. */
  paths?: string[];
}

export class Watch<T extends Versioned> {
  /** Resolves once the objects have been read, or could not be. */
  readonly started: Promise<void>;
  /** Set while the copy may be out of date. */
  error: ApiError | undefined;
  readonly #api: Api;
  readonly #options: WatchOptions<T>;
  /** By name. */
  readonly #known = new Map<string, { object: T; isGone: boolean }>();
  #isRefused = false;

  /** It runs until the signal is aborted, whatever errors come. */
  constructor(api: Api, options: WatchOptions<T>, signal: AbortSignal) {
    this.#api = api;
    this.#options = options;
    this.started = new Promise((started) => void this.#follow(signal, started));
  }

  get(name: string): T | undefined {
    const known = this.#known.get(name);
    return known?.isGone ? undefined : known?.object;
  }

  /** As it is now, or as it was when it was deleted. */
  lastSeen(name: string): T | undefined {
    return this.#known.get(name)?.object;
  }

  all(): T[] {
    return [...this.#known.values()].flatMap(({ object, isGone }) => (isGone ? [] : object));
  }

  /** Reads everything again, so that the copy is at least as new as this call. Returns the version to watch from. */
  async catchUp(): Promise<string> {
    const { path, selectors, pageSize, paths = [] } = this.#options;
    const unseen = new Map(this.#known);
    const see = (object: T): void => {
      unseen.delete(object.metadata.name);
      this.#put(object, false);
    };
    let version = '';
    if (this.#isRefused) {
      for (const object of await Promise.all(paths.map((each) => this.#api.find<T>(each)))) if (object) see(object);
    } else {
      for await (const page of this.#api.pages<T>(`${path}?${String(new URLSearchParams(selectors))}`, { pageSize })) {
        page.items.forEach(see);
        version = page.version;
      }
    }
    for (const [name, known] of unseen) if (this.#known.get(name) === known) this.#put(known.object, true);
    this.error = undefined;
    return version;
  }

  async #follow(signal: AbortSignal, started: () => void): Promise<void> {
    const pause = (): Promise<void> => sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    while (!signal.aborted) {
      try {
        let version = await this.catchUp();
        started();
        while (!this.#isRefused && !signal.aborted)
          [version] = await Promise.all([this.#watch(version, signal), pause()]);
      } catch (error) {
        this.error = error instanceof ApiError ? error : noAnswer(error as Error);
        if (this.error.code === 403 && !this.#options.paths) break;
        if (this.error.code === 403 && !this.#isRefused) {
          this.#isRefused = true;
          this.error = undefined;
          continue;
        }
        started();
      }
      await pause();
    }
    started();
  }

  async #watch(from: string, ended: AbortSignal): Promise<string> {
    const options = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: String(WATCH_SECONDS) };
    const query = new URLSearchParams({ ...this.#options.selectors, ...options, resourceVersion: from });
    const path = `${this.#options.path}?${String(query)}`;
    const signal = withTimeout(ended, 1000 * (WATCH_SECONDS + 10));
    const response = await this.#api.endpoint({ method: 'GET', path, headers: {}, signal });
    if (response.statusCode !== 200) throw errorIn(response, await text(response), path);

    let version = from;
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line) as { type: string; object: T & { code: number; message: string } };
      if (type === 'ERROR') throw new ApiError(object.code, object.message);
      if (type !== 'BOOKMARK') this.#put(object, type === 'DELETED');
      version = object.metadata.resourceVersion;
    }
    return version;
  }

  /** A list and the watch can overtake each other, so an older version never replaces a newer one. */
  #put(whole: T, isGone: boolean): void {
    const object = this.#options.keep(whole);
    if (!object) return;
    const known = this.#known.get(object.metadata.name);
    const age = Number(known?.object.metadata.resourceVersion) - Number(object.metadata.resourceVersion);
    if (age > 0 || (age === 0 && (known?.isGone || !isGone))) return;
    this.#known.set(object.metadata.name, { object, isGone });
    this.#options.onChange(object);
  }
}
