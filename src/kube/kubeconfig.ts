/** Chooses the cluster that kubectl would: that of a kubeconfig or, if there is none, the one that this pod is in. */
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { findHomeDir, KubeConfig } from '@kubernetes/client-node';
import { proxyFor } from '../api/syntax/proxy.js';
import { decodeText } from '../text/decode.js';

interface Choice {
  kubeconfig?: string;
  context?: string;
  /** What to tell the user if no cluster is found. */
  hint?: string;
}

const DEFAULT_HINT = 'set KUBECONFIG, select a context with kubectl, or run in a pod';

export function loadKubeConfig(
  { kubeconfig, context, hint = DEFAULT_HINT }: Choice = {},
  searchPath = process.env.KUBECONFIG,
): KubeConfig {
  if (kubeconfig && !existsSync(kubeconfig)) throw new Error(`there is no kubeconfig ${kubeconfig}`);
  // Not `os.homedir`, which throws for a user with no home, as a container's may be.
  const home = findHomeDir();
  const inHome = home && join(home, '.kube', 'config');
  const config = new KubeConfig();
  if (kubeconfig) config.loadFromOptions(merged([kubeconfig]));
  else if (searchPath) config.loadFromOptions(merged(searchPath.split(delimiter).filter(existsSync)));
  else if (inHome && existsSync(inHome)) config.loadFromOptions(merged([inHome]));
  else config.loadFromDefault();

  if (context && !config.getContextObject(context)) throw new Error(`the kubeconfig has no context "${context}"`);
  if (context) config.setCurrentContext(context);
  // The library invents a context of this name, for localhost:8080, when it finds nothing.
  if (config.getCurrentContext() === 'loaded-context' || !config.getCurrentCluster()) {
    const searched = searchPath && !kubeconfig ? ` in ${searchPath}` : '';
    throw new Error(`no cluster to connect to${searched}: ${hint}`);
  }
  return config;
}

/** As kubectl does, it takes the proxy from the environment unless the kubeconfig names one. */
export function useProxy(config: KubeConfig, env: NodeJS.ProcessEnv): void {
  const cluster = config.getCurrentCluster();
  if (cluster && !cluster.proxyUrl) Object.assign(cluster, { proxyUrl: proxyFor(new URL(cluster.server), env) });
}

export function currentNamespace(config: KubeConfig): string {
  return config.getContextObject(config.getCurrentContext())?.namespace || 'default';
}

/** In kubectl the first file wins. The library lets the last one choose the context, and refuses a repeated name. */
function merged(paths: string[]): Pick<KubeConfig, 'clusters' | 'users' | 'contexts' | 'currentContext'> {
  const files = paths.map(read);
  return {
    clusters: files.flatMap((file) => file.clusters),
    users: files.flatMap((file) => file.users),
    contexts: files.flatMap((file) => file.contexts),
    currentContext: files.find((file) => file.currentContext)?.currentContext ?? '',
  };
}

function read(path: string): KubeConfig {
  const file = new KubeConfig();
  try {
    file.loadFromString(decodeText(readFileSync(path)));
    file.makePathsAbsolute(dirname(path));
  } catch (cause) {
    // The lines after the first quote the file, which holds credentials.
    throw new Error(`the kubeconfig ${path} cannot be read: ${(cause as Error).message.split('\n')[0]}`, { cause });
  }
  return file;
}
