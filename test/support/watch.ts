import { createInterface } from 'node:readline';
import type { KubernetesObject } from '@kubernetes/client-node';
import { send } from './api.js';
import { patiently } from './wait.js';

/** Follows one collection through a single request, so that waiting costs no CPU and misses no state. */
export class Watch<T extends KubernetesObject> {
  private readonly byUid = new Map<string, T>();
  private readonly listeners = new Set<() => void>();
  private readonly stopping = new AbortController();
  private reconnection?: NodeJS.Timeout;

  /** `path` may have a query. `onEvent` hears of each object again after a reconnection. */
  constructor(
    private readonly path: string,
    private readonly onEvent?: (type: string, object: T) => void,
  ) {
    void this.connect();
  }

  /** The last state of every object that was seen, deleted ones included, in order of appearance. */
  get seen() {
    return [...this.byUid.values()];
  }

  /** Resolves to the first object that matches, now or later. */
  async find(matches: (object: T) => boolean, describe: () => string) {
    let check: () => void;
    const found = new Promise<T>((resolve) => {
      check = () => {
        const object = this.seen.find(matches);
        if (object) resolve(object);
      };
      this.listeners.add(check);
      check();
    });
    return patiently(found, describe).finally(() => this.listeners.delete(check));
  }

  stop() {
    clearTimeout(this.reconnection);
    this.stopping.abort();
  }

  private async connect() {
    const { signal } = this.stopping;
    // The cache's own version, since waiting for etcd's would take up to its next report of progress.
    const path = `${this.path}${this.path.includes('?') ? '&' : '?'}watch=true&resourceVersion=0`;
    const response = await send(path, { signal }).catch(() => undefined);
    if (response?.statusCode === 200) {
      // A connection that breaks also closes.
      createInterface(response)
        .on('line', (line) => this.receive(line))
        .on('error', () => undefined);
    } else response?.resume();
    if (response) await new Promise((closed) => response.on('close', closed));
    // Some tests restart the API server.
    if (!signal.aborted) this.reconnection = setTimeout(() => void this.connect(), 500);
  }

  private receive(line: string) {
    const { type, object } = JSON.parse(line);
    if (type === 'ERROR') return;
    this.byUid.set(object.metadata.uid, object);
    this.onEvent?.(type, object);
    for (const listener of this.listeners) listener();
  }
}
