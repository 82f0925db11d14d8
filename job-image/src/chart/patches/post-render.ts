/** All that the runner does to a manifest between Helm's rendering and its applying it. */
import { readFileSync } from 'node:fs';
import type { PatchFields, UpgradeRequest } from '../../../../src/api/runner.js';
import type { PostRenderer } from '../../helm/post-renderer.js';
import type { Programs } from '../../io/programs.js';
import { ignoredPaths, withLiveValues } from '../../objects/ignored.js';
import { isServed, type Cluster } from '../../objects/live.js';
import { bodyOf, edited, objectsIn, type KubeObject } from '../../objects/manifest.js';
import { isOwnedBy } from '../../objects/ownership.js';
import { kustomized } from './kustomize.js';
import { stepsOf } from './steps.js';

/** Undefined if the request asks for nothing of the kind. */
export function postRendererOf(
  request: UpgradeRequest,
  programs: Programs,
  cluster: Cluster,
): PostRenderer | undefined {
  const { action, options, patchesFile } = request;
  const keepsValues = action !== 'Check' && options.driftIgnore?.some(({ keepOnUpgrade }) => keepOnUpgrade);
  if (!patchesFile && !keepsValues) return undefined;
  const steps = patchesFile ? stepsOf(JSON.parse(readFileSync(patchesFile, 'utf8')) as PatchFields) : [];
  return async (rendered) => {
    const patched = await kustomized(programs, rendered, steps);
    return keepsValues ? withKeptValues(cluster, request, patched) : patched;
  };
}

async function withKeptValues(cluster: Cluster, request: UpgradeRequest, manifest: string): Promise<string> {
  const rules = (request.options.driftIgnore ?? []).filter(({ keepOnUpgrade }) => keepOnUpgrade);
  const named = objectsIn(manifest).filter((object) => ignoredPaths(rules, object).length > 0);

  const patched = new Map<string, string>();
  for (const object of (await cluster.locate(named)).filter(isServed)) {
    const live = await cluster.api.find<KubeObject>(object.path);
    if (!isOwnedBy(request.release, live?.metadata)) continue;
    patched.set(object.yaml, JSON.stringify(withLiveValues(bodyOf(object), live, ignoredPaths(rules, object))));
  }
  return edited(manifest, ({ yaml }) => patched.get(yaml) ?? yaml);
}
