/** Tells the redactor what a revision has to hide: its secret values, and the data of its Secrets. */
import { LABEL } from '../../../../src/api/names.js';
import type { RunnerRequest } from '../../../../src/api/runner/request.js';
import { unless } from '../../io/api-error.js';
import { bodyOf, objectsIn, type ManifestObject } from '../../objects/manifest.js';
import { isSecret, secretsOf, secretsUsedBy, type Secret } from '../../objects/secrets.js';
import type { ReleaseContext } from '../context.js';
import type { Revision, Stored } from './history.js';
import type { ReleaseRecord } from './record.js';
import { baseOf, unsettledIn } from './revisions.js';
import { leavesIn, leavesOf, mayHave, secretPathsIn, secretPathsOf, type Leaf } from './secret-paths.js';

type Manifests = Pick<ReleaseRecord, 'manifest' | 'hooks'>;

/** From now on, no revision can be read without its secrets being hidden first. */
export function hideSecretsOfRevisions(context: ReleaseContext): void {
  context.history.onRead = async (stored) => {
    hideSecretData(context, stored.record);
    const leaves = secretValuesOf(context.request, stored);
    if (leaves.length > 0)
      await context.log.hideValues(leaves.map(({ path, value }) => ({ [path.at(-1) ?? '']: value })));
  };
}

/** For what has just been rendered. */
export function hideSecretData({ log, request }: Pick<ReleaseContext, 'log' | 'request'>, record: Manifests): void {
  if (!textsOf(record).some((text) => /kind"?:\s*["']?Secret\b/.test(text))) return;
  const objects = objectsOf(record);
  const secrets = objects.filter(isSecret).flatMap((object) => secretsOf(bodyOf(object)));
  log.hideWhole(secrets.filter(isNoName(request, objects)));
}

/** Pods may print what their Secrets hold, also those of the `revisions` that were never replaced. */
export function hideSecretsOfPods(context: ReleaseContext, next: ReleaseRecord, revisions: Revision[]): void {
  const { api, history, log, request } = context;
  const running = new Set([baseOf(revisions) ?? [], unsettledIn(revisions)].flat());
  const pathsOf = (object: ManifestObject): string[] => {
    const namespace = object.metadata.namespace || request.release.namespace;
    return secretsUsedBy(object).map((name) => `/api/v1/namespaces/${namespace}/secrets/${name}`);
  };
  let objects: ManifestObject[] | undefined;
  // A hook may have yet to create one, so each is asked for until it has been read.
  let unread: Set<string> | undefined;
  log.pods.beforeQuoting(async () => {
    objects ??= [next, ...(await Promise.all([...running].map((each) => history.read(each))))].flatMap(objectsOf);
    for (const path of (unread ??= new Set(objects.flatMap(pathsOf)))) {
      const secret = await api.get<Secret>(path).catch(unless(403, 404));
      if (secret) log.hideWhole(secretsOf(secret).filter(isNoName(request, objects)));
      if (secret) unread.delete(path);
    }
  });
}

/** A revision that an older runner or a person has made does not say which they are. Then any that is not plain now may be. */
function secretValuesOf(request: RunnerRequest, { revision, record }: Stored): Leaf[] {
  const recorded = secretPathsIn(revision);
  const hasValues = 'values' in request;
  const hasSecrets = hasValues ? request.values.some(({ isSecret }) => isSecret) : request.hideValues;
  if (!hasSecrets && (recorded === 0n || !revision.labels[LABEL.secretKeys])) return [];
  const leaves = leavesIn(record.config ?? {});
  // A person's upgrade copies the label, and may have set what comes from a Secret now.
  const paths = (recorded ?? 0n) | (hasValues ? secretPathsOf(request) : 0n);
  if (recorded !== undefined) return leaves.filter((leaf) => mayHave(paths, leaf));
  if (!hasValues) return leaves;

  const files = request.values.filter(({ isSecret }) => !isSecret).flatMap((each) => leavesOf(each) ?? []);
  const plain = new Set(
    [...files.map(({ value }) => value), ...request.set.json.map(([, value]) => value)].map((value) =>
      JSON.stringify(value),
    ),
  );
  const isNoObjectName = isNoName(request, objectsOf(record));
  const mayBeSecret = ({ value }: Leaf): boolean =>
    !plain.has(JSON.stringify(value)) && (typeof value !== 'string' || isNoObjectName(value));
  return leaves.filter((leaf) => mayHave(paths, leaf) || mayBeSecret(leaf));
}

/** A Secret often holds a host or a database too. What is in an object's name is known to whoever can list it. */
function isNoName({ release }: RunnerRequest, objects: ManifestObject[]): (text: string) => boolean {
  const names = [release.name, release.namespace, ...objects.map(({ metadata }) => metadata.name)].join('\n');
  return (text) => !names.includes(text);
}

function textsOf({ manifest = '', hooks }: Manifests): string[] {
  return [manifest, ...(hooks ?? []).map((hook) => hook.manifest)];
}

function objectsOf(record: Manifests): ManifestObject[] {
  return textsOf(record).flatMap(objectsIn);
}
