/** All that the runner does to a manifest between Helm's rendering and its applying it. */
import { readFileSync } from 'node:fs';
import { FILE, mountedAt, needs, type PatchFields } from '../../../src/api/runner.js';
import type { PostRenderer } from '../helm/post-renderer.js';
import { isOwnedBy } from '../objects/change.js';
import { ignoredPaths, withLiveValues } from '../objects/ignored.js';
import { isServed } from '../objects/live.js';
import { bodyOf, edited, objectsIn, type KubeObject } from '../objects/manifest.js';
import type { Run } from '../run.js';
import { kustomized } from './kustomize.js';
import { stepsOf } from './steps.js';

/** Undefined if the request asks for nothing of the kind. */
export function postRendererOf(run: Run): PostRenderer | undefined {
  const [isPatched, keepsValues] = [needs(run.request, 'postRenderers'), needs(run.request, 'keepOnUpgrade')];
  if (!isPatched && !keepsValues) return undefined;
  const steps = isPatched
    ? stepsOf(JSON.parse(readFileSync(mountedAt(run.request, FILE.patches), 'utf8')) as PatchFields)
    : [];
  return async (rendered) => {
    const patched = await kustomized(run.programs, rendered, steps);
    return keepsValues ? withKeptValues(run, patched) : patched;
  };
}

async function withKeptValues({ api, cluster, request }: Run, manifest: string): Promise<string> {
  const rules = (request.options.driftIgnore ?? []).filter(({ keepOnUpgrade }) => keepOnUpgrade);
  const named = objectsIn(manifest).filter((object) => ignoredPaths(rules, object).length > 0);

  const patched = new Map<string, string>();
  for (const object of (await cluster.locate(named)).filter(isServed)) {
    const live = await api.find<KubeObject>(object.path);
    if (!isOwnedBy(request.release, live?.metadata)) continue;
    patched.set(object.yaml, JSON.stringify(withLiveValues(bodyOf(object), live, ignoredPaths(rules, object))));
  }
  return edited(manifest, ({ yaml }) => patched.get(yaml) ?? yaml);
}
