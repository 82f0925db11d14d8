/** What a release's pods may know, and so may print. */
import { unless } from '../io/api-error.js';
import type { SecretFile } from '../io/pod-output.js';
import { bodyOf, objectsIn, type ManifestObject } from '../objects/manifest.js';
import { filesOf, isSecret, secretsUsedBy, type Secret } from '../objects/secrets.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './history.js';
import type { ReleaseRecord } from './record.js';
import { baseOf, unsettledIn } from './revisions.js';

/** Keeps it out of all that is quoted from pods. Those of the `revisions` that were never replaced may still run too. */
export function hideSecretsOf(context: ReleaseContext, next: ReleaseRecord, revisions: Revision[]): void {
  const { api, history, log, request } = context;
  const running = new Set([baseOf(revisions) ?? [], unsettledIn(revisions)].flat());
  /** The paths of the Secrets that pods use, until they have been read. A hook may have yet to create one. */
  let unread: Set<string> | undefined;

  const ofManifests = async (): Promise<SecretFile[]> => {
    const objects = [next, ...(await Promise.all([...running].map((each) => history.read(each))))].flatMap(objectsOf);
    const pathsOf = (object: ManifestObject): string[] =>
      secretsUsedBy(object).map(
        (name) => `/api/v1/namespaces/${object.metadata.namespace || request.release.namespace}/secrets/${name}`,
      );
    unread = new Set(objects.flatMap(pathsOf));
    return objects.filter(isSecret).flatMap((object) => filesOf(bodyOf(object)));
  };
  const ofCluster = async (path: string): Promise<SecretFile[]> => {
    const secret = await api.get<Secret>(path).catch(unless(403, 404));
    if (secret) unread?.delete(path);
    return secret ? filesOf(secret) : [];
  };
  log.pods.hideLater(async () => {
    const written = unread ? [] : await ofManifests();
    return [...written, ...(await Promise.all([...(unread ?? [])].map(ofCluster))).flat()];
  });
}

function objectsOf({ manifest = '', hooks }: ReleaseRecord): ManifestObject[] {
  return [manifest, ...(hooks ?? []).map((hook) => hook.manifest)]
    .filter((each) => /secret/i.test(each))
    .flatMap(objectsIn);
}
