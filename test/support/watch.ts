import { spawn, type ChildProcess } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { KubernetesObject } from '@kubernetes/client-node';
import { patiently } from './wait.js';

/** Follows one collection through a single kubectl process, so that waiting costs no CPU and misses no state. */
export class Watch<T extends KubernetesObject> {
  private readonly byUid = new Map<string, T>();
  private readonly listeners = new Set<() => void>();
  private process?: ChildProcess;
  private reconnection?: NodeJS.Timeout;

  constructor(private readonly path: string) {
    this.connect();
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
    this.process?.removeAllListeners('close').kill();
  }

  private connect() {
    const child = spawn('kubectl', ['get', '--raw', `${this.path}?watch=true`], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    createInterface(child.stdout).on('line', (line) => this.receive(line));
    // Some tests restart the API server.
    child.on('close', () => (this.reconnection = setTimeout(() => this.connect(), 500)));
    this.process = child;
  }

  private receive(line: string) {
    const { type, object } = JSON.parse(line);
    if (type === 'ERROR') return;
    this.byUid.set(object.metadata.uid, object);
    for (const listener of this.listeners) listener();
  }
}
