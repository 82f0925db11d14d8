/** Every Helm run stops at its hook, with the release pending. There it is either killed or let through. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault, PodFault } from './plan.js';
import { HOOK_LABEL, type Pod, type World } from './world.js';

/** The others succeed, so that kills hit upgrades as well as installs. */
const KILLED_SHARE = 0.8;

export class PodFaults {
  private readonly handled = new Set<string>();

  /** `remaining` shrinks as faults land. Emptying it lets every run through. */
  constructor(
    private readonly world: World,
    readonly remaining: PodFault[],
    private readonly random: () => number,
    private readonly landed: (fault: Fault) => void,
  ) {}

  async run(signal: AbortSignal) {
    while (!signal.aborted) {
      for (const pod of this.world.pods.all()) {
        const { labels, uid } = pod.metadata;
        if (!labels?.[HOOK_LABEL] || this.handled.has(uid) || signal.aborted) continue;
        // While the API server is down, the same hook comes up again.
        await this.handle(pod).then(
          () => this.handled.add(uid),
          () => undefined,
        );
      }
      await sleep(100);
    }
  }

  private async handle(hook: Pod) {
    const [fault] = this.remaining;
    const [victim] = this.world.helmPods(hook.metadata.labels[HOOK_LABEL]);
    if (!fault || !victim || victim.metadata.deletionTimestamp || this.random() >= KILLED_SHARE) {
      await this.world.finishHook(hook);
      return;
    }
    await this.world.deletePod(victim, fault === 'Helm pod deleted by force' ? 0 : undefined);
    this.remaining.shift();
    this.landed(fault);
  }
}
