/** Copies the logs of the hooks that Helm runs into the Job's log as they come, and reports a hook that is in trouble. */
import type { V1Pod } from '../../../src/kube/types.js';
import { containersOf, isInTrouble, problemOfPod } from '../../../src/workloads/pods.js';
import type { Api, Metadata } from '../io/api.js';
import type { Log } from '../io/log.js';
import { Watch } from '../io/watch.js';
import type { Addressed, Served } from '../objects/live.js';
import { isKind, nameOf } from '../objects/manifest.js';

/** A hook that has timed out never ends its log. */
const LAST_LINES_MS = 2000;

type Pod = V1Pod & { metadata: Metadata };

export class HookLogs {
  readonly #api: Api;
  readonly #log: Log;
  /** Each reads what is left of one hook's logs, and then stops following it. */
  readonly #endings: (() => Promise<void>)[] = [];

  constructor(api: Api, log: Log) {
    this.#api = api;
    this.#log = log;
  }

  /** For a hook that has just been created. */
  async follow(hook: Served<Addressed>): Promise<void> {
    const isJob = isKind(hook, 'batch', 'Job');
    if (!isJob && !isKind(hook, '', 'Pod')) return;
    // The pods of the Job that it has replaced may still be there.
    const { uid } = (isJob && (await this.#api.findMetadata(hook.path).catch(() => undefined))) || {};
    const output = this.#log.pods;
    await output.prepare();
    const { namespace } = hook;
    const ending = new AbortController();
    const copies = new Map<string, Promise<unknown>>();
    let reported: string | undefined;
    const onChange = (pod: Pod): void => {
      const problem = isInTrouble(pod) ? problemOfPod(pod) : undefined;
      if (problem && problem !== reported)
        this.#log.report('Waiting', `The hook ${nameOf(hook)}: ${output.quote(problem)}`);
      reported = problem ?? reported;
      for (const { name, state, restartCount } of containersOf(pod)) {
        const key = [pod.metadata.uid, name, restartCount].join();
        if (copies.has(key) || !(state?.running ?? state?.terminated)) continue;
        const container = { namespace, pod: pod.metadata.name, name };
        copies.set(key, output.copyLog(this.#api, container, 'follow=true', ending.signal));
      }
    };
    const selectors = isJob
      ? { labelSelector: `batch.kubernetes.io/controller-uid=${uid}` }
      : { fieldSelector: `metadata.name=${hook.metadata.name}` };
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const pods = new Watch<Pod>(this.#api, { path, selectors, keep: (pod) => pod, onChange }, ending.signal);

    this.#endings.push(async () => {
      await pods.started;
      if (!pods.error) await pods.catchUp().catch(() => undefined);
      const patience = setTimeout(() => ending.abort(), LAST_LINES_MS);
      await Promise.all(copies.values());
      clearTimeout(patience);
      ending.abort();
      if (reported) this.#log.report('Working', `Helm is done with the hook ${nameOf(hook)}.`);
    });
  }

  /** For when Helm has moved on. Its next step may be to delete the hook, and with it the log. */
  async finish(): Promise<void> {
    await Promise.all(this.#endings.splice(0).map((end) => end()));
  }
}
