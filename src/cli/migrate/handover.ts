/**
 * The suspended HelmRelease that stays beside each new HelmChart for one commit. Flux uninstalls a HelmRelease that
 * it prunes, unless the live object is suspended, so that has to be applied before the HelmRelease goes.
 */
import { HANDED_OVER } from '../import/flux.js';
import { toYaml } from '../output/yaml.js';
import { isRelease, nameOf, namespaceOf } from './kinds.js';
import { mapAt, textAt } from './repository/manifest.js';

/** It names a source that does not exist, so Flux could not upgrade the release even if someone resumed it. */
export function placeholderFor(release: unknown): string {
  const labels = mapAt(release, 'metadata.labels');
  const metadata = {
    name: nameOf(release),
    namespace: namespaceOf(release),
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    annotations: { ...mapAt(release, 'metadata.annotations'), [HANDED_OVER]: 'true' },
  };
  const chart = { spec: { chart: 'handed-over', sourceRef: { kind: 'HelmRepository', name: 'handed-over' } } };
  const spec = { suspend: true, interval: '24h', chart };
  return `# This keeps Flux from uninstalling the release. Once Flux has applied it, remove it with
# kubectl helmchart import -f PATH --write --finish
${toYaml({ apiVersion: textAt(release, 'apiVersion'), kind: 'HelmRelease', metadata, spec })}`;
}

export function isPlaceholder(content: unknown): boolean {
  return isRelease(content) && HANDED_OVER in mapAt(content, 'metadata.annotations');
}
