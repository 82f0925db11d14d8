/** Helm's requests about the release's objects, once the review has let it begin. */
import type { Metadata } from '../io/api.js';
import { ApiError } from '../io/api-error.js';
import type { Call } from '../io/endpoint.js';
import { Failure } from '../io/failure.js';
import { claimsLostByScaling } from '../objects/data/claims.js';
import { deletesClaims, isStatefulSet, type StatefulSet } from '../objects/data/stateful-sets.js';
import { addressOf, type Addressed, type Cluster, type Served } from '../objects/live.js';
import type { KubeObject } from '../objects/manifest.js';
import { RESOURCE_POLICY } from '../objects/ownership.js';
import type { Guard } from './guard.js';
import type { HookLogs } from './hook-logs.js';
import type { Reply } from './relay.js';
import { withQuery, type Target } from './target.js';
import { statusReply, type Upstream } from './upstream.js';

export class ObjectRequests {
  readonly #cluster: Cluster;
  readonly #upstream: Upstream;
  readonly #guard: Guard;
  /** By id, the hooks that Helm believes it has deleted. It waits for those to go, and then creates them. */
  readonly #spared = new Map<string, Target>();
  /** The objects that leave the manifest to become hooks. Helm would delete them again after it has run them. */
  readonly #turnedIntoHooks: Set<string>;
  readonly #hookLogs: HookLogs;
  /** The ids of the manifest's objects that Helm has yet to turn to. */
  readonly #unapplied: Set<string>;
  #hasBegunToApply = false;
  #deleting: Promise<void> | undefined;
  #rollout: Promise<void> | undefined;

  constructor(cluster: Cluster, upstream: Upstream, guard: Guard, hookLogs: HookLogs) {
    this.#hookLogs = hookLogs;
    this.#unapplied = new Set(guard.terms.escort?.objects);
    this.#cluster = cluster;
    this.#upstream = upstream;
    this.#guard = guard;
    const { leaving, needed } = guard.step;
    this.#turnedIntoHooks = new Set(needed.map(({ id }) => id).filter((id) => leaving.has(id)));
  }

  /** Whether Helm is held before it may count the revision as deployed, and has yet to be let go. */
  get awaitsRollout(): boolean {
    return !!this.#guard.terms.escort && !this.#rollout;
  }

  /** For a step that Helm takes only after the last object, or before the first. It `isLast` if no other can follow. */
  async holdIfApplied(isLast = false): Promise<void> {
    if (this.#hasBegunToApply || isLast) await (this.#rollout ??= this.#guard.terms.escort?.afterApplying());
  }

  async read(call: Call, target: Target): Promise<Reply> {
    if (target.name && this.#unapplied.size > 0) await this.#turnTo(await this.#identify(target, target.name));
    if (this.#spared.size + this.#turnedIntoHooks.size === 0) return this.#upstream.pass(call);
    if (!target.name) return this.#upstream.pass(this.#withoutSpared(call, target));
    const { id } = await this.#identify(target, target.name);
    if (this.#spared.has(id)) return statusReply(404, `${target.resource} "${target.name}" not found`);
    return this.#turnedIntoHooks.has(id) ? this.#upstream.passEdited(call, markedKept) : this.#upstream.pass(call);
  }

  async write(call: Call, target: Target): Promise<Reply> {
    const { step, terms } = this.#guard;
    const name = target.name ?? (call.method === 'POST' ? nameIn(call) : undefined);
    if (name === undefined || target.subresource) throw unreadable(call);
    const object = await this.#identify(target, name);
    const isHook = step.hooks.has(object.id);
    if (isHook) await terms.beforeHook?.();
    await this.#turnTo(object);

    if (call.method === 'DELETE') return this.#delete(object, target, isHook);
    // In place of creating the hook again, Helm is shown the one that was spared.
    if (this.#spared.delete(object.id) || (isHook && !(await this.#guard.mayOverwrite(object))))
      return this.#upstream.pass({ ...call, method: 'GET', path: object.path, body: undefined });

    const reply = await (call.method === 'POST' ? this.#upstream.pass(call) : this.#update(call, object));
    this.#guard.noteWrite(reply.code === 201 ? object.id : undefined);
    if (isHook && reply.code === 201) await this.#hookLogs.follow(object);
    return reply;
  }

  async #delete(object: Served<Addressed>, target: Target, isHook: boolean): Promise<Reply> {
    await (isHook ? this.holdIfApplied() : (this.#deleting ??= this.#guard.terms.beforeDeleting?.()));
    if (!(await this.#guard.remove(object)) && isHook) this.#spared.set(object.id, target);
    return statusReply(200);
  }

  /** An object that is also a hook says nothing of how far Helm has come. */
  async #turnTo(object: Served<Addressed>): Promise<void> {
    if (this.#guard.step.hooks.has(object.id) || !this.#unapplied.has(object.id)) return;
    this.#hasBegunToApply = true;
    await this.#guard.terms.escort?.beforeApplying(object);
    this.#unapplied.delete(object.id);
  }

  #update(call: Call, object: Served<Addressed>): Promise<Reply> {
    const send = (each: Call): Promise<Reply> =>
      isStatefulSet(object) ? this.#updateStatefulSet(each, object) : this.#upstream.pass(each);
    return this.#guard.terms.escort?.update(object, call, send) ?? send(call);
  }

  /** One that would lose claims by being scaled down gets the rest of the change, and keeps its size. */
  async #updateStatefulSet(call: Call, object: Served<Addressed>): Promise<Reply> {
    const live = await this.#cluster.api.find<StatefulSet>(object.path);
    const mayLose = live && (deletesClaims(live, 'whenScaled') || call.body?.includes('whenScaled'));
    const wanted = mayLose && (await this.#dryRun(call));
    const lost = wanted ? await claimsLostByScaling(this.#cluster, live, wanted) : [];
    if (!live || this.#guard.mayLose(lost)) {
      const reply = await this.#upstream.pass(call);
      if (reply.code < 300) this.#guard.noteLoss(lost);
      return reply;
    }
    this.#guard.noteSizeKept(object, lost);
    const body = JSON.parse(String(call.body)) as StatefulSet;
    const size = {
      replicas: Math.max(live.spec?.replicas ?? 1, live.status?.replicas ?? 0),
      ordinals: live.spec?.ordinals ?? null,
    };
    return this.#upstream.pass({
      ...call,
      body: Buffer.from(JSON.stringify({ ...body, spec: { ...body.spec, ...size } })),
    });
  }

  /** Undefined if the API server refuses the write. It will then say so to Helm itself. */
  async #dryRun(call: Call): Promise<StatefulSet | undefined> {
    const path = withQuery(call.path, (query) => query.set('dryRun', 'All'));
    return this.#cluster.api.send<StatefulSet>({ ...call, path }).catch((error: unknown) => {
      if (error instanceof ApiError && error.code >= 400 && error.code < 500 && error.code !== 429) return undefined;
      throw error;
    });
  }

  #withoutSpared(call: Call, { resource, namespace }: Target): Call {
    const names = [...this.#spared.values()]
      .filter((each) => each.resource === resource && [each.namespace, ''].includes(namespace))
      .map(({ name }) => `metadata.name!=${name}`);
    const narrow = (query: URLSearchParams): void =>
      query.set('fieldSelector', [query.get('fieldSelector'), ...names].filter(Boolean).join());
    return names.length > 0 ? { ...call, path: withQuery(call.path, narrow) } : call;
  }

  async #identify({ apiVersion, resource, namespace }: Target, name: string): Promise<Served<Addressed>> {
    const { discovery } = this.#cluster;
    const find = async (): Promise<Awaited<ReturnType<typeof discovery.resourceOf>>> =>
      (await discovery.resourcesOf(apiVersion)).find((each) => each.name === resource);
    // The release itself may just have added the kind.
    const found = (await find()) ?? (discovery.forget(), await find());
    if (!found) throw new ApiError(404, `the server could not find the requested resource ${resource}`);
    return addressOf(found, { name, namespace } as Metadata);
  }
}

export function unreadable({ method, path }: Call): Failure {
  return new Failure(
    `Helm has sent a request that the runner cannot judge: ${method} ${path.split('?')[0]}`,
    'Unsupported',
  );
}

/** It is "" for an object whose name the API server generates. */
function nameIn(call: Call): string {
  try {
    return (JSON.parse(String(call.body)) as Partial<KubeObject>).metadata?.name ?? '';
  } catch {
    throw unreadable(call);
  }
}

/** Helm reads this on the live object, just before it would delete it. */
function markedKept(json: string): string {
  const object = JSON.parse(json) as KubeObject;
  const annotations = { ...object.metadata.annotations, [RESOURCE_POLICY]: 'keep' };
  return JSON.stringify({ ...object, metadata: { ...object.metadata, annotations } });
}
