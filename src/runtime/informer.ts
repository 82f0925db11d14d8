import { setTimeout as sleep } from 'node:timers/promises';
import { backoff } from './backoff.js';
import type { Store, Versioned } from './store.js';

export interface Page<T> {
  items: T[];
  version: string;
}

export type WatchEvent<T> =
  { type: 'ADDED' | 'MODIFIED' | 'DELETED'; version: string; object: T } | { type: 'BOOKMARK'; version: string };

export interface Source<T> {
  name: string;
  list(): AsyncIterable<Page<T>>;
  /** Ends by itself after a while. */
  watch(version: string): AsyncIterable<WatchEvent<T>>;
}

export interface InformerOptions<Raw, T extends Versioned> {
  source: Source<Raw>;
  /** The part of the store that this source fills; "" is all of it. */
  namespace: string;
  /** Reduces an object to what is worth keeping in memory. */
  summarize: (object: Raw) => T;
  store: Store<T>;
  log: { warn: (facts: object, message: string) => void };
  signal: AbortSignal;
  /** Hears of each list that worked, and of each error. */
  report: (error?: unknown) => void;
  /** Whether an error is one that may well last, so that it is neither logged nor tried again soon. */
  isExpected?: (error: unknown) => boolean;
}

/** A watch that the server closes sooner than this is not reopened at once. */
const MIN_WATCH_MS = 1000;
const EXPECTED_RETRY_MS = 15_000;

/**
 * Keeps a store equal to a source until the signal is aborted, whatever errors come.
 * Resolves once the store has been filled for the first time.
 */
export function inform<Raw, T extends Versioned>(options: InformerOptions<Raw, T>): Promise<void> {
  return new Promise((synced) => void follow(options, synced));
}

async function follow<Raw, T extends Versioned>(options: InformerOptions<Raw, T>, synced: () => void): Promise<void> {
  const { source, log, signal } = options;
  let failures = 0;
  while (!signal.aborted) {
    try {
      let version = await list(options);
      options.report();
      synced();
      for (;;) {
        const pause = sleep(MIN_WATCH_MS);
        version = await watch(options, version);
        failures = 0;
        await pause;
      }
    } catch (error) {
      options.report(error);
      // Listing again is right after any error: the version may have expired, or etcd may have been restored.
      const isExpected = options.isExpected?.(error);
      if (!options.signal.aborted && !isExpected)
        log.warn({ source: source.name, error: String(error) }, 'watch failed');
      await sleep((isExpected ? EXPECTED_RETRY_MS : backoff(++failures, 250, 5000)) * (0.5 + Math.random() / 2));
    }
  }
}

async function list<Raw, T extends Versioned>(options: InformerOptions<Raw, T>): Promise<string> {
  const objects: T[] = [];
  let version = '';
  for await (const page of options.source.list()) {
    objects.push(...page.items.map(options.summarize));
    version = page.version;
  }
  options.store.replace(options.namespace, objects);
  return version;
}

async function watch<Raw, T extends Versioned>(options: InformerOptions<Raw, T>, from: string): Promise<string> {
  let version = from;
  for await (const event of options.source.watch(from)) {
    if (event.type === 'DELETED') options.store.delete(options.summarize(event.object));
    else if (event.type !== 'BOOKMARK') options.store.put(options.summarize(event.object));
    version = event.version;
  }
  return version;
}
