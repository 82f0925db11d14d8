/** All that the runner does to a manifest between Helm's rendering and its applying it. */
import { readFileSync } from 'node:fs';
import type { PatchFields, UpgradeRequest } from '../../../../src/api/runner/request.js';
import { templateArguments } from '../../helm/flags.js';
import type { PostRenderer } from '../../helm/post-renderer.js';
import { ignoredPaths, withLiveValues } from '../../objects/ignored.js';
import { isServed, type Cluster } from '../../objects/live.js';
import { edited, objectsIn, type KubeObject, type ManifestObject } from '../../objects/manifest.js';
import { isOwnedBy } from '../../objects/ownership.js';
import type { Means } from '../means.js';
import type { Source } from '../source.js';
import { Kustomize } from './kustomize.js';
import { exactBodyOf, objectFrom } from './print.js';
import { asRendered } from './rewritten.js';
import { stepsOf } from './steps.js';

/** Undefined if the request asks for nothing of the kind. */
export function postRendererOf(means: Means, source: Source, cluster: Cluster): PostRenderer | undefined {
  const { helm, programs, request } = means;
  const { action, options, patchesFile, release } = request;
  const keepsValues = action !== 'Check' && options.driftIgnore?.some(({ keepOnUpgrade }) => keepOnUpgrade);
  if (!patchesFile && !keepsValues) return undefined;
  const patches = patchesFile ? (JSON.parse(readFileSync(patchesFile, 'utf8')) as PatchFields) : {};
  const steps = stepsOf(patches, release.namespace);
  // The cluster may lack a kind that only the patches take out.
  const withoutCluster = (): Promise<string> =>
    helm.read(templateArguments(request, source.args), { expectsError: () => true }).catch(() => '');
  return async (given, renderAgain) => {
    const rendered = helm.isVersion4 ? await asRendered(given, () => renderAgain().catch(withoutCluster)) : given;
    const patched = withCommonMetadata(
      await new Kustomize(programs, release.namespace).apply(rendered, steps),
      patches,
    );
    return keepsValues ? withKeptValues(cluster, request, patched) : patched;
  };
}

/** On each object, and not in selectors or pod templates, which would restart pods. */
function withCommonMetadata(manifest: string, { commonMetadata = {} }: PatchFields): string {
  const fields = (['labels', 'annotations'] as const).filter(
    (name) => Object.keys(commonMetadata[name] ?? {}).length > 0,
  );
  if (fields.length === 0) return manifest;
  return edited(manifest, (object) => {
    const body = exactBodyOf(object);
    const merged = fields.map((name): [string, object] => [name, { ...body.metadata[name], ...commonMetadata[name] }]);
    return textOf({ ...body, metadata: { ...body.metadata, ...Object.fromEntries(merged) } }, object);
  });
}

async function withKeptValues(cluster: Cluster, request: UpgradeRequest, manifest: string): Promise<string> {
  const rules = (request.options.driftIgnore ?? []).filter(({ keepOnUpgrade }) => keepOnUpgrade);
  const named = objectsIn(manifest).filter((object) => ignoredPaths(rules, object).length > 0);

  const patched = new Map<string, string>();
  for (const object of (await cluster.locate(named)).filter(isServed)) {
    const live = await cluster.api.find<KubeObject>(object.path);
    if (!isOwnedBy(request.release, live?.metadata)) continue;
    patched.set(object.yaml, textOf(withLiveValues(exactBodyOf(object), live, ignoredPaths(rules, object)), object));
  }
  return edited(manifest, ({ yaml }) => patched.get(yaml) ?? yaml);
}

function textOf(body: unknown, former: ManifestObject): string {
  return objectFrom(body, former)?.yaml ?? former.yaml;
}
