/** Reads another tool's objects from the cluster, and returns them as YAML documents. */
import type { Cluster } from '../../kube/cluster.js';
import type { V1ObjectMeta } from '../../kube/types.js';
import type { Text } from '../input/files.js';
import { toYaml } from '../output/yaml.js';
import { SOURCE_GROUP } from './flux-source.js';
import type { Tool } from './port.js';

interface SourceRef {
  kind?: string;
  name: string;
  namespace?: string;
}

interface LiveObject {
  kind: string;
  metadata: V1ObjectMeta;
  spec?: { chartRef?: SourceRef; sourceRef?: SourceRef; chart?: { spec?: { sourceRef?: SourceRef } } };
}

/** Each tool's first kind has to exist in the cluster. The others are optional. */
const KINDS: Record<Tool, { group: string; plurals: string[] }> = {
  flux: { group: 'helm.toolkit.fluxcd.io', plurals: ['helmreleases'] },
  argo: { group: 'argoproj.io', plurals: ['applications'] },
  k3s: { group: 'helm.cattle.io', plurals: ['helmcharts', 'helmchartconfigs'] },
};

/** An empty `namespace` means all namespaces. */
export async function readLive(cluster: Cluster, tool: Tool, namespace: string): Promise<Text[]> {
  const { group, plurals } = KINDS[tool];
  const objects: LiveObject[] = [];
  for (const plural of plurals) {
    const version = await cluster.versionOf(group, plural);
    if (version) objects.push(...(await cluster.resource<LiveObject>(version, plural).list(namespace, {})));
    else if (plural === plurals[0]) throw new Error(`the cluster has no ${plural}.${group}`);
  }
  if (tool === 'flux') await addSources(cluster, objects);
  return objects.map((object) => {
    const { kind, metadata } = object;
    const text = toYaml({ ...object, metadata: { ...metadata, managedFields: undefined } });
    return { file: `${kind}/${metadata.namespace}/${metadata.name}`, line: 1, text };
  });
}

/** Fetches only the sources that the objects refer to, so that a tenant needs no right to list all sources. */
async function addSources(cluster: Cluster, objects: LiveObject[]): Promise<void> {
  const seen = new Set<string>();
  const versions = new Map<string, string | undefined>();
  // An array visits the items that are added while it is iterated, and Flux's HelmChart has a source of its own.
  for (const { metadata, spec } of objects) {
    const ref = spec?.chartRef ?? spec?.sourceRef ?? spec?.chart?.spec?.sourceRef;
    const { kind = 'HelmRepository', name = '', namespace = metadata.namespace ?? '' } = ref ?? {};
    if (!name || seen.has(`${kind} ${namespace} ${name}`)) continue;
    seen.add(`${kind} ${namespace} ${name}`);
    const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
    if (!versions.has(plural)) versions.set(plural, await cluster.versionOf(SOURCE_GROUP, plural));
    const version = versions.get(plural);
    const source = version && (await cluster.resource<LiveObject>(version, plural).get({ namespace, name }));
    if (source) objects.push(source);
  }
}
