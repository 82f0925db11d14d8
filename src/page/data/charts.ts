/** Reading and steering one chart. */
import { useMutation, useQuery, type UseMutationResult, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { useParams, useSearchParams } from 'react-router';
import type { ChartRequest } from '../../cli/ui/routes.js';
import type { ChartDetails } from '../../cli/ui/views.js';
import { getJson, postJson } from './api.js';
import { useFeed } from './feed.js';

export interface ChartAddress {
  /** `namespace/name`. */
  key: string;
  context: string;
}

/** The path of one of a chart's views, which is also that of its data. */
export function pathOf({ key, context }: ChartAddress, below = '', screen = 'charts'): string {
  return `/${screen}/${key}${below}${context ? `?${new URLSearchParams({ context })}` : ''}`;
}

export function nameIn(key: string): string {
  return key.slice(key.indexOf('/') + 1);
}

export function namespaceIn(key: string): string {
  return key.slice(0, key.indexOf('/'));
}

/** The chart that the page's address names. Without a context there, it is in the first. */
export function useAddress(): ChartAddress {
  const { namespace = '', name = '' } = useParams();
  const first = useFeed().contexts[0]?.context ?? '';
  const key = [namespace, name].map(encodeURIComponent).join('/');
  return { key, context: useSearchParams()[0].get('context') ?? first };
}

/** It is read again whenever `version` changes, and shows the old answer meanwhile. */
export function useLiveQuery<T>(path: string, version?: unknown): UseQueryResult<T> {
  const query = useQuery({ queryKey: [path], queryFn: ({ signal }) => getJson<T>(path, signal) });
  const { refetch, isFetching } = query;
  const asked = useRef(version);
  useEffect(() => {
    // One at a time, so that a chart which keeps changing still gets an answer.
    if (isFetching || asked.current === version) return;
    asked.current = version;
    void refetch();
  }, [version, isFetching, refetch]);
  return query;
}

export function useDetails(address: ChartAddress): UseQueryResult<ChartDetails> {
  const row = useFeed().rows.find(({ key, context }) => key === address.key && context === address.context);
  return useLiveQuery(pathOf(address), row?.resourceVersion);
}

export function useRequest(address: ChartAddress): UseMutationResult<{ summary: string }, Error, ChartRequest> {
  return useMutation({
    mutationFn: (request: ChartRequest) => postJson<{ summary: string }>(pathOf(address), request),
  });
}
