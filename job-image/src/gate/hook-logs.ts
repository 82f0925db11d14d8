/** Copies the logs of the hooks that Helm runs into the Job's log, as they come. */
import type { V1Pod } from '../../../src/kube/types.js';
import { containersOf } from '../../../src/workloads/pods.js';
import type { Api, Metadata } from '../io/api.js';
import type { PodOutput } from '../io/pod-output.js';
import { Watch } from '../io/watch.js';
import type { Addressed, Served } from '../objects/live.js';
import { isKind } from '../objects/manifest.js';

/** A hook that has timed out never ends its log. */
const LAST_LINES_MS = 2000;

type Pod = V1Pod & { metadata: Metadata };

export class HookLogs {
  readonly #api: Api;
  readonly #output: PodOutput;
  /** Each reads what is left of one hook's logs, and then stops following it. */
  readonly #endings: (() => Promise<void>)[] = [];

  constructor(api: Api, output: PodOutput) {
    this.#api = api;
    this.#output = output;
  }

  /** For a hook that has just been created. */
  async follow(hook: Served<Addressed>): Promise<void> {
    const isJob = isKind(hook, 'batch', 'Job');
    if (!isJob && !isKind(hook, '', 'Pod')) return;
    // The pods of the Job that it has replaced may still be there.
    const { uid } = (isJob && (await this.#api.findMetadata(hook.path).catch(() => undefined))) || {};
    await this.#output.prepare();
    const { namespace } = hook;
    const ending = new AbortController();
    const copies = new Map<string, Promise<void>>();
    const copyLogs = (pod: Pod): void => {
      for (const { name, state, restartCount } of containersOf(pod)) {
        const key = [pod.metadata.uid, name, restartCount].join();
        if (copies.has(key) || !(state?.running ?? state?.terminated)) continue;
        const copy = this.#output.copyLog(
          this.#api,
          { namespace, pod: pod.metadata.name, name },
          'follow=true',
          ending.signal,
        );
        copies.set(
          key,
          copy.catch(() => undefined),
        );
      }
    };
    const selectors = isJob
      ? { labelSelector: `batch.kubernetes.io/controller-uid=${uid}` }
      : { fieldSelector: `metadata.name=${hook.metadata.name}` };
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const pods = new Watch<Pod>(this.#api, { path, selectors, keep: (pod) => pod, onChange: copyLogs }, ending.signal);

    this.#endings.push(async () => {
      await pods.started;
      if (!pods.error) await pods.catchUp().catch(() => undefined);
      const patience = setTimeout(() => ending.abort(), LAST_LINES_MS);
      await Promise.all(copies.values());
      clearTimeout(patience);
      ending.abort();
    });
  }

  /** For when Helm has moved on. Its next step may be to delete the hook, and with it the log. */
  async finish(): Promise<void> {
    await Promise.all(this.#endings.splice(0).map((end) => end()));
  }
}
