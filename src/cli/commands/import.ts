import { gunzipSync } from 'node:zlib';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import type { V1ConfigMap, V1Secret } from '../../kube/types.js';
import type { Command } from '../command.js';
import { helmChartFor, warningsFor, type StoredRelease } from '../output/import.js';
import { json } from '../output/text.js';
import { toYaml } from '../output/yaml.js';

export const importRelease: Command = {
  name: 'import',
  args: ['RELEASE'],
  flags: ['repo', 'output'],
  summary: 'Print a HelmChart for an existing Helm release',
  details: `It has the deployed revision's chart version and values, which may hold secrets.
Helm does not store where a chart came from, so --repo is required.
Nothing is changed until you apply it. From then on, deleting the HelmChart uninstalls the release.`,

  async run({ args: [name = ''], flags, namespace, connect, print, warn }) {
    if (!flags.repo) throw new Error('Helm does not store where a chart came from: pass --repo URL');
    if (!/^[a-z][a-z0-9+]*:\/\/./.test(flags.repo))
      throw new Error('--repo must be a URL, not a name: "helm repo list" has the URLs');
    if (!/^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$/.test(name)) throw new Error(`"${name}" is not the name of a release`);

    const { release, newest } = await readRelease(connect(), { namespace, name });
    const chart = helmChartFor(release, flags.repo);
    // Only the last line break: those before it may belong to the values.
    print(flags.output ? json(chart) : toYaml(chart).replace(/\n$/, ''));
    for (const warning of warningsFor(release, newest)) warn(warning);
    return 0;
  },
};

async function readRelease(
  cluster: Cluster,
  { namespace, name }: Ref,
): Promise<{ release: StoredRelease; newest: number }> {
  const selector = { labelSelector: `owner=helm,name=${name}` };
  const secrets = await cluster.secrets.list(namespace, selector);
  const driver = secrets.length > 0 ? 'secret' : 'configmap';
  const revisions = driver === 'secret' ? secrets : await cluster.configMaps.list(namespace, selector);
  const numberOf = ({ metadata }: V1Secret | V1ConfigMap): number => Number(metadata?.labels?.version);
  const [newest] = revisions.sort((a, b) => numberOf(b) - numberOf(a));
  if (!newest) throw new Error(`there is no Helm release "${name}" in namespace "${namespace}"`);
  const deployed = revisions.find(({ metadata }) => metadata?.labels?.status === 'deployed');
  if (!deployed)
    throw new Error(`release ${name} has no deployed revision: its last is ${newest.metadata?.labels?.status}`);

  // Helm encodes the record in base64, and a Secret does so again.
  const encoded = Buffer.from(deployed.data?.release ?? '', driver === 'secret' ? 'base64' : 'utf8').toString();
  const record = JSON.parse(gunzipSync(Buffer.from(encoded, 'base64')).toString()) as StoredRelease;
  return { release: { ...record, driver, labels: deployed.metadata?.labels ?? {} }, newest: numberOf(newest) };
}
