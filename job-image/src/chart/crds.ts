/** The chart's crds/. The runner applies them in Helm's place, since Helm would do so before the review. */
import type { UpgradeRequest } from '../../../src/api/runner.js';
import { templateArguments } from '../helm/flags.js';
import { unless } from '../io/api-error.js';
import { during } from '../io/failure.js';
import type { Log } from '../io/log.js';
import { isServed, type Cluster, type Served } from '../objects/live.js';
import { bodyOf, nameOf, objectsIn, type KubeObject, type ManifestObject } from '../objects/manifest.js';
import { changesIn, previewOf, type Preview } from '../objects/preview.js';
import { untilServed } from '../objects/repair.js';
import { crdsIn, hasCrds, hasSubchartCrds, readableCrdsIn, withOnlyCrds, type ChartFiles } from './archive.js';
import type { Means } from './means.js';
import type { Source } from './source.js';

type Context = Pick<Means, 'helm' | 'scratch'> & {
  request: UpgradeRequest;
  source: Source;
  cluster: Cluster;
  log: Log;
};

export interface PendingCrd {
  crd: Served;
  /** Absent if it does not exist yet. */
  preview?: Preview;
}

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

/** Those that `crdPolicy` wants written, and that are missing or would change. */
export async function pendingCrds(context: Context, isInstall: boolean): Promise<PendingCrd[]> {
  const { cluster, request, source } = context;
  const { crdPolicy = 'Create' } = request.options;
  if (crdPolicy === 'Skip' || (crdPolicy === 'Create' && !isInstall)) return [];
  if (!hasCrds((await source.fetch()).files)) return [];

  const crds = (await cluster.locate(await crdsToInstall(context))).filter(isServed);
  const live = await cluster.lookUp(crds);
  const pending: PendingCrd[] = [];
  for (const crd of crds) {
    const apply = (): Promise<KubeObject> => cluster.api.apply(crd.path, crd.yaml, { dryRun: true });
    const preview = live.has(crd.id) && crdPolicy === 'Update' && (await previewOf(cluster.api, crd.path, apply));
    if (!live.has(crd.id)) pending.push({ crd });
    else if (preview && changesIn(preview).length > 0) pending.push({ crd, preview });
  }
  return pending;
}

export async function applyCrds({ cluster, log, request }: Context, pending: PendingCrd[]): Promise<void> {
  const { api } = cluster;
  for (const { crd } of pending) {
    // An apply would overwrite one that has been created since it was found missing.
    if (request.options.crdPolicy === 'Update') await api.apply(crd.path, crd.yaml);
    else await api.create(crd.path, bodyOf(crd)).catch(unless(409));
    log.info(`Applied ${nameOf(crd)}.`);
  }
  for (const { crd } of pending) await untilServed(cluster, crd, request.timeoutSeconds);
}
