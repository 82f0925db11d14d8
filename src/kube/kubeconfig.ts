/** Chooses the cluster that kubectl would. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';

export interface Choice {
  kubeconfig?: string;
  context?: string;
}

/** `searchPath` is the value of KUBECONFIG. */
export function chooseKubeConfig({ kubeconfig, context }: Choice, searchPath = ''): KubeConfig {
  if (kubeconfig && !existsSync(kubeconfig)) throw new Error(`there is no kubeconfig ${kubeconfig}`);
  const home = join(homedir(), '.kube', 'config');
  const config = new KubeConfig();
  if (kubeconfig) config.loadFromOptions(merged([kubeconfig]));
  else if (searchPath) config.loadFromOptions(merged(searchPath.split(delimiter).filter(existsSync)));
  else if (existsSync(home)) config.loadFromOptions(merged([home]));
  else config.loadFromDefault();

  if (context && !config.getContextObject(context)) throw new Error(`the kubeconfig has no context "${context}"`);
  if (context) config.setCurrentContext(context);
  // The library invents a context of this name, for localhost:8080, when it finds nothing.
  if (config.getCurrentContext() === 'loaded-context' || !config.getCurrentCluster()) {
    throw new Error('no cluster to connect to: select a context with kubectl, or pass --context or --kubeconfig');
  }
  return config;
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
    file.loadFromFile(path);
  } catch (cause) {
    // The lines after the first quote the file, which holds credentials.
    throw new Error(`the kubeconfig ${path} cannot be read: ${(cause as Error).message.split('\n')[0]}`, { cause });
  }
  return file;
}
