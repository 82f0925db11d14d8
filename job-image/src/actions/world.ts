/** Turns what the caller has into the means that the actions work with. */
import { statSync, symlinkSync } from 'node:fs';
import { FOLDER, SUPERSEDED_FILE, type RunnerRequest, type UpgradeRequest } from '../../../src/api/runner/request.js';
import type { Means } from '../chart/means.js';
import { postRendererOf } from '../chart/patches/post-render.js';
import { Source } from '../chart/source.js';
import { readOnly } from '../gate/gate.js';
import { Helm } from '../helm/process.js';
import { Api } from '../io/api.js';
import { decrypt } from '../io/decrypt.js';
import type { Endpoint } from '../io/endpoint.js';
import { Log } from '../io/log.js';
import { Programs } from '../io/programs.js';
import type { Scratch } from '../io/scratch.js';
import { Cluster } from '../objects/live.js';
import type { UpgradeContext } from '../plan/context.js';
import type { ReleaseContext } from '../release/context.js';
import { History } from '../release/record/history.js';

/** All that the runner has beyond its request. In a Job that is the pod, and the plugin and the tests stand in for one. */
export interface World {
  /** The container's. `HELM_VERSION` is that of the `helm` on its PATH. */
  env: NodeJS.ProcessEnv;
  /** The folder that has the `FOLDER`s in it, if that is not `/`. */
  root?: string;
  endpoint: Endpoint;
  /** It is aborted when the run is to stop. */
  signal: AbortSignal;
  /** It gets the log, redacted. */
  output: Pick<Console, 'log' | 'error'>;
}

/** These would send Helm past the gate, whatever its kubeconfig says. */
const OVERRIDES_KUBECONFIG = /^(HELM_KUBE|KUBERNETES_MASTER$)/;

export function releaseContextOf<Request extends RunnerRequest>(
  request: Request,
  world: World,
): ReleaseContext<Request> {
  const { env, root = '', endpoint, output, signal } = world;
  const { driver = 'secret' } = request.options;
  const log = new Log(output);
  log.hide((request.secretVariables ?? []).map((name) => env[name] ?? ''));
  const api = new Api(request.action === 'Plan' ? readOnly(endpoint) : endpoint);
  const inherited = Object.entries(env).filter(([name]) => !OVERRIDES_KUBECONFIG.test(name));
  return {
    request,
    api,
    log,
    cluster: new Cluster(api, request.release.namespace),
    history: new History(api, request.release, driver),
    helm: new Helm({ ...Object.fromEntries(inherited), HELM_DRIVER: driver }, log, signal),
    isSuperseded: () => !!statSync(`${root}${FOLDER.pod}/${SUPERSEDED_FILE}`, { throwIfNoEntry: false })?.size,
  };
}

/** Decrypts the values, and has the log hide them. */
export async function upgradeContextOf(
  context: ReleaseContext<UpgradeRequest>,
  world: World,
  scratch: Scratch,
): Promise<UpgradeContext> {
  const { cluster, log } = context;
  const means = meansOf(context, world, scratch);
  const { request, helm, programs } = means;
  await decrypt(programs, request);
  await log.hideSecretsIn((world.root ?? '') + FOLDER.decrypted);
  const source = new Source(means);
  return { ...context, request, helm, source, scratch, postRenderer: postRendererOf(means, source, cluster) };
}

export function meansOf(context: ReleaseContext<UpgradeRequest>, world: World, scratch: Scratch): Means {
  const { env, root = '', signal } = world;
  const request = rooted(context.request, root);
  const helm = context.helm.with(loginForIndex(request, scratch));
  // A manifest can tell SOPS where to send the logins that it finds at home.
  const programs = new Programs(root ? { ...env, HOME: root } : env, request.timeoutSeconds, signal);
  return { request, helm, log: context.log, programs, scratch, env };
}

/** Where an index leads to a registry, Helm passes over `--registry-config`, and looks only where Docker does. */
function loginForIndex({ location: { kind, files } }: UpgradeRequest, scratch: Scratch): NodeJS.ProcessEnv {
  if (kind !== 'Repository' || !files.registryConfig) return {};
  const folder = scratch.folder();
  symlinkSync(files.registryConfig, `${folder}/config.json`);
  return { DOCKER_CONFIG: folder };
}

/** Helm names a values file by its path in the pod, which the user has never seen. */
export function withFieldsNamed(message: string, request: RunnerRequest, { root = '' }: World): string {
  const values = 'values' in request ? request.values : [];
  // The longest first, since `value-1` is the start of `value-10`.
  const files = values.toSorted((a, b) => b.path.length - a.path.length);
  const named = files.reduce((text, { path, field }) => text.replaceAll(root + path, () => field), message);
  return named.replace(/\/\S+\/(?=spec\.valuesFiles\[)/g, '');
}

function rooted(request: UpgradeRequest, root: string): UpgradeRequest {
  const at = <Path extends string | undefined>(path: Path): Path | string =>
    Object.values(FOLDER).some((folder) => path?.startsWith(`${folder}/`)) ? root + path : path;
  const { location } = request;
  const files = Object.fromEntries(Object.entries(location.files).map(([name, path]) => [name, at(path)]));
  return {
    ...request,
    location: { ...location, files, chart: location.kind === 'Path' ? at(location.chart) : location.chart },
    values: request.values.map((each) => ({ ...each, path: at(each.path), encryptedPath: at(each.encryptedPath) })),
    ageKeysFile: at(request.ageKeysFile),
    patchesFile: at(request.patchesFile),
  };
}
