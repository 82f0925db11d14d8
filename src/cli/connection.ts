/** The cluster and the namespace that kubectl's connection flags select. */
import { connect, type Cluster } from '../kube/cluster.js';
import { execLogin } from '../kube/exec-login.js';
import { currentNamespace, loadKubeConfig, useProxy } from '../kube/kubeconfig.js';
import type { Ref } from '../kube/resource.js';
import { Transport } from '../kube/transport.js';

export type ConnectionOptions = {
  namespace?: string;
  /** Each `--context` that was given. A connection uses the last one. */
  context?: string[];
  kubeconfig?: string;
};

export interface Connection {
  cluster: Cluster;
  namespace: string;
}

type KubeConfig = ReturnType<typeof loadKubeConfig>;

const HINT = 'select a context with kubectl, or pass --context or --kubeconfig';

/** Aborting `signal` ends all requests of the connection. */
export function openConnection(options: ConnectionOptions, signal = new AbortController().signal): Connection {
  const { transport, namespace } = openTransport(options);
  return { cluster: connect(transport, { signal }), namespace };
}

/** `context` is the name of the kubeconfig's context. */
export function openTransport(options: ConnectionOptions): {
  transport: Transport;
  namespace: string;
  context: string;
} {
  const config = kubeConfigFor(options);
  useProxy(config, process.env);
  const transport = new Transport(config, () => undefined, execLogin(config));
  return { transport, namespace: options.namespace || currentNamespace(config), context: config.getCurrentContext() };
}

/** Connects to the cluster of the HelmChart that a command names. */
export function locateChart(
  name: string,
  options: ConnectionOptions,
  signal?: AbortSignal,
): { cluster: Cluster; ref: Ref } {
  const { cluster, namespace } = openConnection(options, signal);
  return { cluster, ref: { namespace, name } };
}

/** Returns the selected namespace, or `default` if there is no kubeconfig. It is for commands that need no cluster. */
export function namespaceOrDefault(options: ConnectionOptions): string {
  try {
    return options.namespace || currentNamespace(kubeConfigFor(options));
  } catch {
    return 'default';
  }
}

export function kubeConfigFor({ kubeconfig, context }: ConnectionOptions): KubeConfig {
  return loadKubeConfig({ kubeconfig, context: context?.at(-1), hint: HINT });
}
