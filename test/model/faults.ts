/** What goes wrong between the controller and the API server. */
import type { Request } from '../../src/kube/transport.js';
import { refusal } from './api-server.js';
import type { World } from './world.js';

/** In the message of every error that is injected. */
export const INJECTED = 'the injected fault';

const isRead = ({ method = 'GET' }: Request): boolean => method === 'GET';

export const TARGETS = {
  anything: () => true,
  reads: isRead,
  'reads of Secrets': (request) => isRead(request) && request.resource === 'secrets',
  'reads of Jobs': (request) => isRead(request) && request.resource === 'jobs',
  'reads of HelmChartConfigs': (request) => request.resource === 'helmchartconfigs',
  creates: ({ method, resource }) => method === 'POST' && resource !== 'events',
  'creates of Jobs': ({ method, resource }) => method === 'POST' && resource === 'jobs',
  deletes: ({ method }) => method === 'DELETE',
  'writes of HelmCharts': ({ method }) => method === 'PATCH',
} satisfies Record<string, (request: Request) => boolean>;

/** A request that times out may never be served, may have been, or may be yet. */
export const ERRORS = [429, 500, 503, 'Timeout', 'TimeoutAfterWrite', 'TimeoutBeforeWrite'] as const;

export interface Fault {
  target: keyof typeof TARGETS;
  error: (typeof ERRORS)[number];
  /** How many more requests it hits. Without that, it lasts. */
  times?: number;
}

/** Serves a request, unless a fault is in its way. */
export function despiteFaults(world: World, request: Request, serve: () => unknown): unknown {
  const fault = world.faults.find(({ target, times }) => times !== 0 && TARGETS[target](request));
  if (!fault) return serve();
  const { error } = fault;
  if (fault.times) fault.times--;
  world.reached.add(`a ${isRead(request) ? 'read' : 'write'} meets ${error}`);
  if (typeof error === 'number') throw refusal(error, INJECTED);

  const unheard = (): void => {
    try {
      serve();
    } catch (cause) {
      if (!(cause instanceof Error && 'code' in cause)) throw cause;
    }
  };
  if (error === 'TimeoutAfterWrite') unheard();
  if (error === 'TimeoutBeforeWrite' && !isRead(request)) world.lateWrites.add(unheard);
  throw new Error(`no answer, by ${INJECTED}`);
}
