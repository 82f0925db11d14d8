/** Every chart of every context, kept current by one stream from the server. */
import { useSyncExternalStore } from 'react';
import type { ChartRow, ContextState, FeedUpdate } from '../../cli/ui/views.js';
import { readLines, Refusal } from './api.js';

const RETRY_MS = 1000;

export interface Feed {
  /** The state of the stream. It is `Refused` without the right token. */
  link: 'Opening' | 'Open' | 'Lost' | 'Refused';
  contexts: ContextState[];
  rows: ChartRow[];
}

let feed: Feed = { link: 'Opening', contexts: [], rows: [] };
const listeners = new Set<() => void>();
/** By the context's name, and then by the chart's key. */
const known = new Map<string, { state: ContextState; rows: Map<string, ChartRow> }>();

export function useFeed(): Feed {
  return useSyncExternalStore(subscribe, () => feed);
}

/** Whether there is nothing to show yet, and no word of why. */
export function isLoading({ link, contexts }: Feed): boolean {
  return link === 'Opening' || (link === 'Open' && contexts.every(({ isSynced, error }) => !isSynced && !error));
}

/** Follows the stream for good. `onRecovery` is called whenever the server or a cluster is reached again. */
export function followCharts(onRecovery: () => void): void {
  let connection = new AbortController();
  // A browser has only six connections to a host, so a tab in the background must not keep one.
  const follow = (): void => {
    connection.abort();
    connection = new AbortController();
    if (!document.hidden) void keepReading(connection.signal, onRecovery);
  };
  document.addEventListener('visibilitychange', follow);
  follow();
}

async function keepReading(signal: AbortSignal, onRecovery: () => void): Promise<void> {
  while (!signal.aborted) {
    const error: unknown = await read(signal, onRecovery).catch((cause: unknown) => cause);
    if (signal.aborted) return;
    publish(error instanceof Refusal && error.status === 401 ? 'Refused' : 'Lost');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function read(signal: AbortSignal, onRecovery: () => void): Promise<void> {
  const heard = new Set<string>();
  for await (const lines of readLines('/feed', signal)) {
    for (const { state, rows, removed } of lines.map((line) => JSON.parse(line) as FeedUpdate)) {
      const before = known.get(state.context);
      const current = (heard.has(state.context) && before?.rows) || new Map<string, ChartRow>();
      for (const key of removed) current.delete(key);
      for (const row of rows) current.set(row.key, row);
      known.set(state.context, { state, rows: current });
      if (before && !state.error && (before.state.error || !heard.has(state.context))) onRecovery();
      heard.add(state.context);
    }
    publish('Open');
  }
}

function publish(link: Feed['link']): void {
  const all = [...known.values()];
  feed = { link, contexts: all.map(({ state }) => state), rows: all.flatMap(({ rows }) => [...rows.values()]) };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
