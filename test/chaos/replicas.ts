/** Two controllers, each behind a proxy of its own, and the faults that are done to them. */
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from '../support/command.js';
import { ControllerChild } from '../support/controller-child.js';
import { startLink, type Link } from '../support/controller-link.js';
import { inCheckout } from '../support/environment.js';
import { eventually } from '../support/wait.js';
import type { ControlFault } from './plan.js';

/** Longer than a request for the Lease may take, and shorter than a leader may go without renewing it. */
const BRIEF_FREEZE_MS = 4000;
const BIN = 'helm-controller.mjs';

interface Replica {
  link: Link;
  controller: ControllerChild;
}

export class Replicas {
  /** Seconds from the signal until the standby leads and has filled its caches. */
  readonly takeovers = { SIGKILL: [] as number[], SIGTERM: [] as number[] };
  private readonly replicas: Replica[] = [];
  private directory?: string;

  constructor(private readonly namespace: string) {}

  /** The last words of each controller that ended by itself. */
  get crashes() {
    return this.replicas
      .filter(({ controller }) => controller.hasExited)
      .map(({ controller }) => controller.output.slice(-2000));
  }

  async start() {
    this.directory = await mkdtemp(join(tmpdir(), 'helm-controller-chaos-'));
    // A copy, so that a build during the run does not change what is restarted.
    await cp(inCheckout('dist/helm-controller.js'), join(this.directory, BIN));
    for (const name of ['first', 'second']) {
      const link = await startLink(join(this.directory, name));
      this.replicas.push({ link, controller: this.spawn(link) });
    }
  }

  async stop() {
    for (const { controller } of this.replicas) controller.signal('SIGKILL');
    if (this.directory) await rm(this.directory, { recursive: true });
  }

  async inject(fault: ControlFault) {
    const { leader, standby } = await this.roles();
    switch (fault) {
      case 'leader killed':
        return this.replace(leader, standby, 'SIGKILL');
      case 'leader stopped':
        return this.replace(leader, standby, 'SIGTERM');
      case 'leader frozen briefly':
        return this.freeze(leader, sleep(BRIEF_FREEZE_MS));
      case 'leader frozen past its Lease':
        return this.freeze(leader, standby.controller.leads());
      case 'API server restarted':
        return void (await run(inCheckout('test/cluster/restart-apiserver'), []));
    }
  }

  private async roles() {
    await Promise.all(this.replicas.map(({ controller }) => controller.ready()));
    return eventually(async () => {
      const leaders = this.replicas.filter(({ controller }) => controller.isLeading);
      if (leaders.length !== 1) throw new Error(`${leaders.length} controllers lead`);
      return { leader: leaders[0], standby: this.replicas.find((replica) => replica !== leaders[0]) };
    });
  }

  private async replace(leader: Replica, standby: Replica, signal: 'SIGKILL' | 'SIGTERM') {
    const start = performance.now();
    leader.controller.signal(signal);
    await standby.controller.leads();
    this.takeovers[signal].push((performance.now() - start) / 1000);
    await leader.controller.exited();
    leader.controller = this.spawn(leader.link);
  }

  private async freeze({ link }: Replica, until: Promise<void>) {
    link.freeze();
    await until.finally(() => link.thaw());
  }

  private spawn(link: Link) {
    // More than the default, because a chart whose pod was deleted by force keeps its slot through the grace period.
    const env = { ...link.env, WATCH_NAMESPACE: this.namespace, MAX_CONCURRENT_JOBS: '15' };
    return new ControllerChild(join(this.directory, BIN), [], env);
  }
}
