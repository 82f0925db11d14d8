/** Helm's post-renderer for `keepOnUpgrade`. It reads the rendered manifest, and prints it with the live values put in. */
import { text } from 'node:stream/consumers';
import { REQUEST_VARIABLE, type RunnerRequest } from '../../src/api/runner.js';
import { Api } from './io/api.js';
import { isOwnedBy } from './objects/change.js';
import { ignoredPaths, withLiveValues } from './objects/ignored.js';
import { Cluster, isServed } from './objects/live.js';
import { bodyOf, edited, objectsIn, type KubeObject } from './objects/manifest.js';

async function postRender(manifest: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { release, options } = JSON.parse(env[REQUEST_VARIABLE] ?? '') as RunnerRequest;
  const rules = (options.driftIgnore ?? []).filter(({ keepOnUpgrade }) => keepOnUpgrade);
  const api = new Api(env);
  const named = objectsIn(manifest).filter((object) => ignoredPaths(rules, object).length > 0);

  const patched = new Map<string, string>();
  for (const object of (await new Cluster(api, release.namespace).locate(named)).filter(isServed)) {
    const live = await api.find<KubeObject>(object.path);
    if (!isOwnedBy(release, live?.metadata)) continue;
    patched.set(object.yaml, JSON.stringify(withLiveValues(bodyOf(object), live, ignoredPaths(rules, object))));
  }
  return edited(manifest, ({ yaml }) => patched.get(yaml) ?? yaml);
}

text(process.stdin)
  .then((manifest) => postRender(manifest, process.env))
  .then(
    (manifest) => process.stdout.write(manifest),
    (error: Error) => {
      console.error(`Cannot read the live values for keepOnUpgrade: ${error.message}`);
      process.exitCode = 1;
    },
  );
