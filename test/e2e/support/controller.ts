import { run } from './command.js';
import { FIXTURE_REPO, inCheckout } from './environment.js';
import type { Namespace } from './namespace.js';
import { KUBECTL_TIMEOUT } from './wait.js';

const NAME = 'helm-controller';

/** A release of charts/helm-controller. */
export class Controller {
  constructor(
    private readonly namespace: Namespace,
    private readonly values: object,
  ) {}

  /** Installs or upgrades, and returns once only the new pod is running. */
  async install(overrides: object = {}) {
    // The CRDs belong to deploy/.
    const values = { crds: { install: false }, stableRepoURL: FIXTURE_REPO, ...this.values, ...overrides };
    const chart = inCheckout('charts/helm-controller');
    await run('helm', ['upgrade', '--install', NAME, chart, `--namespace=${this.namespace.name}`, '--values=-'], {
      input: JSON.stringify(values),
    });
    await this.namespace.kubectl('rollout', 'status', `deployment/${NAME}`, KUBECTL_TIMEOUT);
  }

  async uninstall() {
    await this.namespace.helm('uninstall', NAME, '--ignore-not-found');
  }

  logs() {
    return this.namespace.kubectl('logs', `deployment/${NAME}`);
  }

  async pod() {
    const [pod] = await this.namespace.list('pods', `--selector=app.kubernetes.io/name=${NAME}`);
    return pod;
  }
}
