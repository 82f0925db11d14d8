/** Helm reaches the API server only through here. So whatever it does is seen, and nothing has to be predicted. */
import { ApiError } from '../io/api-error.js';
import { isWrite, type Call, type Endpoint } from '../io/endpoint.js';
import { Failure } from '../io/failure.js';
import { withScratchFolder } from '../io/scratch.js';
import type { ReleaseContext } from '../release/context.js';
import { amended, unpack, type Amendment, type PackedRecord, type ReleaseRecord } from '../release/record/record.js';
import { Guard } from './guard.js';
import { HookLogs } from './hook-logs.js';
import { ObjectRequests, unreadable } from './objects.js';
import { carrying, recordIn, withAmendments, withStoredManifest } from './records.js';
import { openRelay, type Reply } from './relay.js';
import { targetOf, type Target } from './target.js';
import { statusReply, Upstream } from './upstream.js';

const MAX_RECORD_BYTES = 1_048_576;

/** What the gate lets through for one run of Helm. Without a guard, that is no write but a dry run. */
export interface Passage {
  /** How Helm is to see the stored revisions. They stay as they are in storage. */
  amendments?: () => Amendment[] | Promise<Amendment[]>;
  /** A function is the review of the record that Helm is about to create. If it throws, Helm has written nothing. */
  guard?: Guard | ((record: ReleaseRecord) => Promise<Guard>);
  /** What the new record gets in the very write that says `deployed`. */
  labelsIfDeployed?: Record<string, string>;
}

/** `helm` runs Helm with these options. If the gate has stopped it, this throws the cause in place of Helm's error. */
export async function throughGate<T>(
  context: ReleaseContext,
  passage: Passage,
  helm: (options: { env: NodeJS.ProcessEnv; signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const gate = new Gate(context, passage);
  const relay = await openRelay((call) => gate.handle(call));
  const kubeconfig = {
    clusters: [{ name: 'gate', cluster: { server: relay.url } }],
    contexts: [{ name: 'gate', context: { cluster: 'gate' } }],
    'current-context': 'gate',
  };
  // Helm quotes the address in some errors.
  context.log.hide([new URL(relay.url).pathname.slice(1)]);
  return withScratchFolder([['kubeconfig', JSON.stringify(kubeconfig)]], async (folder) => {
    // Without a cache that it can write, Helm repeats its discovery for every object.
    const env = { KUBECONFIG: `${folder}/kubeconfig`, KUBECACHEDIR: folder };
    const [result] = await Promise.allSettled([helm({ env, signal: gate.ending.signal })]);
    await relay.close();
    await gate.hookLogs.finish();
    // Helm may have added kinds, or removed some.
    if (passage.guard) context.cluster.discovery.forget();
    if (gate.stoppedBy) throw gate.stoppedBy;
    if (result.status === 'fulfilled') return result.value;
    throw result.reason instanceof Failure ? gate.upstream.explain(result.reason) : result.reason;
  });
}

/** For a plan or a preview, so that the runner itself cannot write either. */
export function readOnly(endpoint: Endpoint): Endpoint {
  return (call) => (isWrite(call) ? Promise.reject(new ApiError(405, 'A plan writes nothing')) : endpoint(call));
}

class Gate {
  readonly upstream: Upstream;
  /** Once this is set, nothing more is written. */
  stoppedBy: Error | undefined;
  /** Kills a Helm that is stopped after its review. It could only fail at each next step, and say so at length. */
  readonly ending = new AbortController();
  readonly hookLogs: HookLogs;
  readonly #context: ReleaseContext;
  readonly #passage: Passage;
  /** Absent until the review has passed. */
  #objects: ObjectRequests | undefined;
  /** The name of the record that Helm has created. */
  #created: string | undefined;
  /** Updates of older records. They wait for the review, and then for the rollout, so that a failure supersedes nothing. */
  readonly #deferred: Call[] = [];

  constructor(context: ReleaseContext, passage: Passage) {
    this.#context = context;
    this.#passage = passage;
    this.upstream = new Upstream(context.api.endpoint);
    this.hookLogs = new HookLogs(context.api, context.log);
    if (passage.guard instanceof Guard) this.#admit(passage.guard);
  }

  async handle(call: Call): Promise<Reply> {
    try {
      const target = targetOf(call.path);
      return await (isWrite(call) ? this.#write(call, target) : this.#read(call, target));
    } catch (error) {
      if (error instanceof ApiError && error !== this.stoppedBy) return this.upstream.refuse(call, error);
      this.stoppedBy ??= error as Error;
      if (this.#created) this.ending.abort();
      return statusReply(403, 'The runner has stopped Helm');
    }
  }

  async #read(call: Call, target: Target | undefined): Promise<Reply> {
    const { history } = this.#context;
    if (call.method !== 'GET' || !target) return this.upstream.pass(call);
    const amendments = this.#readsRecords(call, target) ? await this.#amendments() : [];
    if (amendments.length > 0)
      return this.upstream.passEdited(call, (json) => withAmendments(history, json, amendments));
    return this.#objects ? this.#objects.read(call, target) : this.upstream.pass(call);
  }

  async #write(call: Call, target: Target | undefined): Promise<Reply> {
    const { history } = this.#context;
    if (this.stoppedBy) throw this.stoppedBy;
    if (!target || !this.#passage.guard) throw unreadable(call);
    await this.hookLogs.finish();
    const mayBeRecord = this.#isHolder(call) && (target.name ? history.holds(target.name) : call.method === 'POST');
    const record = mayBeRecord && ['POST', 'PUT'].includes(call.method) ? recordIn(history, call) : undefined;
    if (record) return call.method === 'POST' ? this.#create(call, record) : this.#update(call, record);
    // Only the runner deletes records.
    if (!this.#objects || (mayBeRecord && target.name)) throw unreadable(call);
    return this.#objects.write(call, target);
  }

  async #create(call: Call, record: PackedRecord): Promise<Reply> {
    const { guard } = this.#passage;
    if (record.release.length > MAX_RECORD_BYTES) {
      const size = `The revision takes about ${record.release.length} bytes when compressed`;
      throw new Failure(`${size}, and the limit is ${MAX_RECORD_BYTES}`, 'ReleaseTooLarge');
    }
    if (typeof guard === 'function') {
      const admitted = await guard(unpack(record)).catch((error: Error) => Promise.reject((this.stoppedBy = error)));
      this.#admit(admitted);
      await this.#sendDeferred();
    }
    this.#created = record.name;
    return this.upstream.pass(call);
  }

  #admit(guard: Guard): void {
    this.#objects = new ObjectRequests(this.#context.cluster, this.upstream, guard, this.hookLogs);
  }

  async #sendDeferred(): Promise<void> {
    for (const update of this.#deferred.splice(0)) await this.#context.api.send(update);
  }

  async #update(call: Call, record: PackedRecord): Promise<Reply> {
    const update = await this.#asToBeStored(call, record);
    const objects = this.#objects;
    if (objects && (record.name === this.#created || !objects.awaitsRollout)) {
      const { status } = record.labels;
      if (status !== 'failed') await objects.holdIfApplied(status === 'deployed');
      await this.#sendDeferred();
      return this.upstream.pass(update);
    }
    this.#deferred.push(update);
    return { code: 200, headers: { 'content-type': call.headers['content-type'] }, body: call.body ?? '' };
  }

  async #asToBeStored(call: Call, record: PackedRecord): Promise<Call> {
    const { history } = this.#context;
    const { labelsIfDeployed: labels } = this.#passage;
    if (labels && record.name === this.#created && record.labels.status === 'deployed')
      return carrying(history, call, amended(record, { labels }));
    const isAmended = (await this.#amendments()).some(
      ({ name, manifest }) => name === record.name && manifest !== undefined,
    );
    return isAmended ? withStoredManifest(history, call, record) : call;
  }

  async #amendments(): Promise<Amendment[]> {
    return Promise.resolve(this.#passage.amendments?.() ?? []).catch((error: Error) =>
      Promise.reject((this.stoppedBy = error)),
    );
  }

  #readsRecords(call: Call, { name }: Target): boolean {
    const isQuery = /[?&]labelSelector=[^&]*owner%3Dhelm/.test(call.path) && !call.path.includes('watch=');
    return this.#isHolder(call) && (name ? this.#context.history.holds(name) : isQuery);
  }

  #isHolder({ path }: Call): boolean {
    return `${path.split('?')[0]}/`.startsWith(`${this.#context.history.path}/`);
  }
}
