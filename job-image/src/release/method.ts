/** How this image's Helm applies. */
import type { Method } from '../helm/flags.js';
import { Failure } from '../io/failure.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './record/history.js';

/** Throws if this Helm cannot do what the spec asks, and warns if it will do it another way. */
export function checkSupport({ helm, log, request }: ReleaseContext): void {
  const { overrideManagers = [], serverSide, helmVersion } = request.options;
  if (overrideManagers.length > 0 && (!helm.isVersion4 || String(serverSide) === 'false')) {
    const why = helm.isVersion4 ? 'serverSide is false' : 'this image has Helm 3';
    throw new Failure(`overrideManagers needs the server-side apply of Helm 4, but ${why}`, 'Unsupported');
  }
  const actual = helm.isVersion4 ? 'v4' : 'v3';
  if (helmVersion && helmVersion !== actual)
    log.warn(
      'Unsupported',
      `helmVersion is ${helmVersion}, but this image has Helm ${actual}. Set jobImage to choose.`,
    );
  if (!helm.isVersion4 && String(serverSide) === 'true')
    log.warn('Unsupported', 'serverSide has no effect: this image has Helm 3.');
}

/** With `serverSide: auto`, a release keeps the method of its newest revision. */
export async function methodFor({ helm, history, request }: ReleaseContext, latest?: Revision): Promise<Method> {
  const { isVersion4 } = helm;
  const { serverSide = 'auto', overrideManagers = [], forceReplace } = request.options;
  if (!isVersion4 || forceReplace) return { isVersion4, isServerSide: false };
  const keepsMethod =
    serverSide === 'auto' && overrideManagers.length === 0 && latest && latest.status !== 'uninstalled';
  const isServerSide = keepsMethod
    ? (await history.read(latest)).apply_method === 'ssa'
    : String(serverSide) !== 'false';
  return { isVersion4, isServerSide };
}
