/** The CRDs in a chart's crds/. */
import { templateArguments } from '../helm/flags.js';
import { during } from '../io/failure.js';
import type { Cluster } from '../objects/live.js';
import { objectsIn, type ManifestObject } from '../objects/manifest.js';
import { crdsIn, hasSubchartCrds, readableCrdsIn, withOnlyCrds, type ChartFiles } from './archive.js';
import type { Means } from './means.js';
import type { Source } from './source.js';

type Context = Pick<Means, 'helm' | 'request' | 'scratch'> & { source: Source; cluster: Cluster };

export function crdNamesIn(files: ChartFiles): string[] {
  return readableCrdsIn(files).map(({ metadata }) => metadata.name);
}

/** Those that Helm would install with these values. */
export async function crdsToInstall(context: Context, flags: string[] = []): Promise<ManifestObject[]> {
  const { cluster, helm, request, scratch, source } = context;
  const { files } = await source.fetch();
  if (!hasSubchartCrds(files)) return crdsIn(files);
  // Only Helm can say which subcharts are enabled. The copy that it gets has no templates, so none can fail.
  const args = templateArguments(request, source.args.with(0, scratch.folder(withOnlyCrds(files))));
  const output = helm.read([...args, '--include-crds', ...(await kubeVersionFlag(cluster)), ...flags]);
  return objectsIn(await during('render', output));
}

/** The plugin may have no cluster. */
export async function kubeVersionFlag({ api }: Cluster): Promise<string[]> {
  const server = await api.find<{ gitVersion: string }>('/version');
  return server ? [`--kube-version=${server.gitVersion}`] : [];
}
