import { run } from './command.js';
import { FIXTURE_REPO, inCheckout } from './environment.js';
import type { Namespace } from './namespace.js';
import { eventually, KUBECTL_TIMEOUT } from './wait.js';

const NAME = 'helm-controller';

/** A release of charts/helm-controller. */
export class Controller {
  constructor(
    private readonly namespace: Namespace,
    private readonly values: object,
  ) {}

  /** Installs or upgrades, and returns once a new pod leads: until then, an old one may still be at work. */
  async install(overrides: object = {}) {
    // The CRDs belong to deploy/.
    const values = { crds: { install: false }, stableRepoURL: FIXTURE_REPO, ...this.values, ...overrides };
    const chart = inCheckout('charts/helm-controller');
    await run('helm', ['upgrade', '--install', NAME, chart, `--namespace=${this.namespace.name}`, '--values=-'], {
      input: JSON.stringify(values),
    });
    await this.namespace.kubectl('rollout', 'status', `deployment/${NAME}`, KUBECTL_TIMEOUT);
    if (!('replicas' in values && values.replicas === 0)) await this.pod();
  }

  async uninstall() {
    await this.namespace.helm('uninstall', NAME, '--ignore-not-found');
  }

  /** The leader's log. */
  async logs() {
    return this.namespace.kubectl('logs', (await this.pod()).metadata.name);
  }

  /** The pod that holds the Lease. Waits for one that is not on its way out. */
  pod() {
    return eventually(async () => {
      const [lease, pods] = await Promise.all([this.namespace.get('lease', NAME), this.pods()]);
      const leader = pods.find(({ metadata }) => lease.spec.holderIdentity?.startsWith(`${metadata.name}_`));
      if (!leader) throw new Error(`No current pod of the controller leads: ${JSON.stringify(lease.spec)}`);
      return leader;
    });
  }

  /** The leader and the standbys. */
  async pods() {
    const pods = await this.namespace.list('pods', `--selector=app.kubernetes.io/name=${NAME}`);
    return pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  }
}
