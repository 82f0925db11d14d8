/** What an upgrade will do to the cluster: its Change, with each object tried on the API server. */
import { isDeepStrictEqual } from 'node:util';
import { enabledCrds } from '../chart/crds.js';
import { changesIn, contentOf, previewOf } from '../drift/preview.js';
import { byId, differs, holdsData, isOwnedBy, type Change, type Survey } from '../objects/change.js';
import { isUnder } from '../objects/json-patch.js';
import { isServed, type Located } from '../objects/live.js';
import { CRD, bodyOf, groupOf, nameOf, type KubeObject } from '../objects/manifest.js';
import type { Run } from '../run.js';
import type { Difference } from './diff.js';
import { tryApply, tryHook, type Trial } from './trial.js';

const BUILT_IN_GROUP = /^[^.]*$|\.k8s\.io$/;

export interface Forecast {
  differences: Difference[];
  kept: Change['kept'];
  refused: { object: string; message: string }[];
  /** The objects that need something which comes with the same change. */
  untried: string[];
}

export interface Situation extends Survey {
  change: Change;
  /** The objects of the revisions that have failed since the stored one, oldest first. */
  failed: Located[];
  /** The hooks that are worth comparing, of the stored revision and of the next. */
  allHooks: { before: Located[]; after: Located[] };
  crds: Difference[];
  isServerSide: boolean;
  /** Whether the dry run shows all that will change. It does not where a client-side apply has a part. */
  isExact: boolean;
}

interface Tried extends Trial {
  object: Located;
  difference?: Difference;
}

export async function forecast(run: Run, situation: Situation): Promise<Forecast> {
  const { change, crds, rendered } = situation;
  const tried: Tried[] = [];
  for (const object of byId(rendered).values()) tried.push(await tryObject(run, object, situation));
  const hooks = await tryHooks(run, situation);
  const lost = [...byId([...change.removed, ...change.replaced]).values()];
  const differences: Difference[] = [
    ...crds,
    ...lost.map((object) => ({ action: 'Remove', before: bodyOf(object), destructive: holdsData(object) }) as const),
    ...[...tried, ...hooks].flatMap(({ difference }) => difference ?? []),
  ];

  const doubtful = [...tried, ...hooks].filter(({ object, refusal }) => refusal || !isServed(object));
  const untried = doubtful.filter((each) => !each.refusal || dependsOn(differences, each, run));
  return {
    differences,
    kept: [...change.kept, ...leftBehind(run, situation)],
    refused: doubtful
      .filter((each) => !untried.includes(each))
      .map(({ object, refusal }) => ({ object: nameOf(object), message: refusal?.message ?? '' })),
    untried: untried.map(({ object }) => nameOf(object)),
  };
}

export async function crdDifferences(run: Run, isInstall: boolean): Promise<Difference[]> {
  const { api, request } = run;
  const { crdPolicy = 'Create' } = request.options;
  if (crdPolicy === 'Skip' || (crdPolicy === 'Create' && !isInstall)) return [];
  const differences: Difference[] = [];
  for (const crd of await enabledCrds(run)) {
    const exists = await api.findMetadata(crd.path);
    const apply = (): Promise<KubeObject> => api.apply(crd.path, crd.yaml, { dryRun: true });
    const preview = exists && crdPolicy === 'Update' ? await previewOf(api, crd.path, apply) : undefined;
    if (!exists) differences.push({ action: 'Add', after: bodyOf(crd) });
    else if (preview && changesIn(preview).length > 0)
      differences.push({ action: 'Change', before: contentOf(preview.live), after: contentOf(preview.wanted) });
  }
  return differences;
}

async function tryObject(run: Run, object: Located, situation: Situation): Promise<Tried> {
  const { live, isServerSide, isExact } = situation;
  const trial = isServed(object) ? await tryApply(run, object, isServerSide) : {};
  if (!live.has(object.id)) return { ...trial, object, difference: { action: 'Add', after: bodyOf(object) } };

  const former = await formerOf(run, object, situation);
  const isRewritten = !former || differs(former, object);
  // Client-side, Helm compares a custom resource with the stored manifest alone.
  const seesLive = isServerSide || BUILT_IN_GROUP.test(groupOf(object));
  const operations = trial.preview && seesLive ? changesIn(trial.preview) : [];
  const changes = operations.length > 0 || (isRewritten && !(isExact && trial.preview));
  if (!changes) return { ...(isServerSide && trial), object };
  const edited = former && isRewritten ? await departuresFrom(run, former, isServerSide) : undefined;
  const fields = operations.filter((each) => !edited || isUnder(each, edited)).map(({ path }) => path);
  return {
    ...trial,
    object,
    difference: { action: 'Change', before: former && bodyOf(former), after: bodyOf(object), fields },
  };
}

/** The manifest that the live object was made from. After a failed upgrade, that may be the failed revision's. */
async function formerOf(
  run: Run,
  { id }: Located,
  { stored, failed, isServerSide }: Situation,
): Promise<Located | undefined> {
  const [deployed, attempted] = [stored, failed].map((objects) => objects.findLast((each) => each.id === id));
  if (!attempted || !deployed || !isServed(attempted) || !differs(deployed, attempted)) return deployed ?? attempted;
  return (await departuresFrom(run, attempted, isServerSide))?.length === 0 ? attempted : deployed;
}

/** The fields in which the live object is not as this manifest has it. Undefined if the API server would not say. */
async function departuresFrom(run: Run, object: Located, isServerSide: boolean): Promise<string[] | undefined> {
  const { preview } = isServed(object) ? await tryApply(run, object, isServerSide) : {};
  return preview && changesIn(preview).map(({ path }) => path);
}

async function tryHooks(run: Run, { allHooks, change }: Situation): Promise<Tried[]> {
  const [before, after] = [byId(allHooks.before), byId(allHooks.after)];
  const tried: Tried[] = [];
  for (const [id, object] of new Map([...before, ...after])) {
    const [old, next] = [before.get(id), after.get(id)].map((hook) => hook && bodyOf(hook));
    if (isDeepStrictEqual(old, next) || change.replaced.some((hook) => hook.id === id)) continue;
    const action = old && next ? 'Change' : next ? 'Add' : 'Remove';
    const trial = next && isServed(object) ? await tryHook(run, object) : {};
    tried.push({ ...trial, object, difference: { action, before: old, after: next, hook: true } });
  }
  return tried;
}

/** Whether the refusal may be for want of a namespace, a CRD's new schema or another object of the same change. */
function dependsOn(differences: Difference[], { object, refusal }: Tried, { args, request }: Run): boolean {
  const { message = '' } = refusal ?? {};
  const coming = differences.flatMap(({ action, after }) => (action === 'Add' && after ? after.metadata.name : []));
  if (args.createsNamespace) coming.push(request.release.namespace);
  const missing = /"([^"]+)" not found|with name (\S+) was found/.exec(message)?.slice(1) ?? [];
  const definesKind = ({ after }: Difference): boolean =>
    after?.kind === CRD && after.metadata.name.replace(/^[^.]*\./, '') === groupOf(object);
  return missing.some((name) => coming.includes(name)) || differences.some(definesKind);
}

/** Helm compares with the deployed revision, and so does not know what only a failed one has made. */
function leftBehind({ request }: Run, { stored, rendered, failed, live }: Situation): Change['kept'] {
  const known = byId([...stored, ...rendered]);
  return [...byId(failed).values()]
    .filter(({ id }) => !known.has(id) && isOwnedBy(request.release, live.get(id)))
    .map((object) => ({ object, because: 'FailedRevision' }));
}
