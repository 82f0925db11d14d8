/** What the runner changes on Helm's command line: mostly flags that only Helm 4 has, which the controller cannot use. */
import { readFileSync } from 'node:fs';
import type { RunnerRequest } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import { ApiError } from '../io/api-error.js';
import type { Api } from '../io/api.js';
import { bodyOf, type KubeObject, type ManifestObject } from '../objects/manifest.js';
import type { Revision } from '../release/history.js';
import { warn, type Run } from '../run.js';
import { HISTORY_FLAG, only, type Arguments } from './arguments.js';

/** With the chart that the run has settled on. */
export function upgradeArgs(run: Run): string[] {
  return ['upgrade', '--install', run.request.release.name, ...run.source.args, ...upgradeFlags(run)];
}

/** The same as an install over a release that has only failed. It adopts the objects that exist. */
export function installAgainArgs(run: Run): string[] {
  return ['install', '--replace', run.request.release.name, ...run.source.args, ...installFlags(run)];
}

export function templateArgs(run: Run, chart: string[]): string[] {
  return ['template', run.request.release.name, ...chart, ...installFlags(run)];
}

/** Whether the words are in any of the values that the arguments give. */
export function valuesMention({ flags, valuesFiles }: Arguments, words: RegExp): boolean {
  return [...flags, ...valuesFiles.map((file) => readFileSync(file, 'utf8'))].some((text) => words.test(text));
}

export function labelsFlag(labels: Record<string, string>): string {
  return `--labels=${Object.entries(labels)
    .map((label) => label.join('='))
    .join(',')}`;
}

function upgradeFlags(run: Run): string[] {
  return withWaitStrategy(run, run.args.flags);
}

function installFlags(run: Run): string[] {
  return upgradeFlags(run).filter((flag) => flag !== '--reset-values' && !flag.startsWith(HISTORY_FLAG));
}

/** Throws if this Helm cannot do what the spec asks, and warns if it will do it another way. */
export function checkSupport(run: Run): void {
  const { overrideManagers = [], serverSide, waitStrategy } = run.request.options;
  if (overrideManagers.length > 0 && (!run.helm.isVersion4 || String(serverSide) === 'false')) {
    const why = run.helm.isVersion4 ? 'serverSide is false' : 'this image has Helm 3';
    throw new Failure(`overrideManagers needs the server-side apply of Helm 4, but ${why}`, 'Unsupported');
  }
  const { helmVersion } = run.request.options;
  const actual = run.helm.isVersion4 ? 'v4' : 'v3';
  if (helmVersion && helmVersion !== actual)
    warn(
      run,
      'Unsupported',
      `helmVersion is ${helmVersion}, but this image has Helm ${actual}. Set jobImage to choose.`,
    );
  if (run.helm.isVersion4) return;
  if (String(serverSide) === 'true') warn(run, 'Unsupported', 'serverSide has no effect: this image has Helm 3.');
  if (waitStrategy === 'watcher') warn(run, 'Unsupported', 'waitStrategy has no effect: this image has Helm 3.');
}

/** `args`, with the wait strategy that the spec asks for. */
export function withWaitStrategy({ helm, request }: Run, args: string[]): string[] {
  const isLegacy = helm.isVersion4 && request.options.waitStrategy === 'legacy';
  return args.map((arg) => (isLegacy && arg === '--wait' ? '--wait=legacy' : arg));
}

/** Whether Helm would wait in Helm 4's way, although the spec has not asked for that. */
export function watchesByDefault({ args, helm, request }: Run): boolean {
  return helm.isVersion4 && !request.options.waitStrategy && args.waits;
}

/** Helm 4's wait never ends if a Job has deleted itself before the rest is ready. The legacy wait passes over Jobs. */
export function withWaitFor(run: Run, args: string[], objects: ManifestObject[]): string[] {
  type Job = KubeObject & { spec?: { ttlSecondsAfterFinished?: number | null } };
  const mayVanish = (object: ManifestObject): boolean =>
    object.kind === 'Job' &&
    (bodyOf<Job>(object).spec?.ttlSecondsAfterFinished ?? Infinity) < run.request.timeoutSeconds;
  if (!watchesByDefault(run) || !objects.some(mayVanish)) return args;
  if (args.includes('--wait-for-jobs'))
    warn(run, 'Unsupported', 'waitForJobs has no effect, since Helm cannot wait for a Job that deletes itself.');
  return args.filter((arg) => arg !== '--wait-for-jobs').map((arg) => (arg === '--wait' ? '--wait=legacy' : arg));
}

/** With `serverSide: auto`, a release keeps the method of its newest revision. */
export async function appliesServerSide({ helm, history, request }: Run, latest?: Revision): Promise<boolean> {
  const { serverSide = 'auto', overrideManagers = [], forceReplace } = request.options;
  if (!helm.isVersion4 || forceReplace) return false;
  const keepsMethod =
    serverSide === 'auto' && overrideManagers.length === 0 && latest && latest.status !== 'uninstalled';
  return keepsMethod ? (await history.read(latest)).apply_method === 'ssa' : String(serverSide) !== 'false';
}

/** Never `auto`, since `--force-conflicts` is an error when that resolves to client-side. */
export function applyMethodFlags({ helm, request }: Run, isServerSide: boolean): string[] {
  const { forceConflicts = true, forceReplace } = request.options;
  if (!helm.isVersion4) return forceReplace ? ['--force'] : [];
  const force = isServerSide ? forceConflicts && '--force-conflicts' : forceReplace && '--force-replace';
  return [`--server-side=${isServerSide}`, ...(force ? [force] : [])];
}

/** The flags of the upgrade that a rollback or an uninstall shares. */
export function sharedFlags(run: Run, ...more: string[]): string[] {
  return withWaitStrategy(run, only(run.args.flags, '--namespace', '--timeout', '--wait', '--no-hooks', ...more));
}

/** Helm tries to create the namespace even if it exists, which fails for an account that may not create any. */
export async function withoutNeedlessCreate(api: Api, request: RunnerRequest, args: string[]): Promise<string[]> {
  if (!args.includes('--create-namespace')) return args;
  const isMissing = await api.get(`/api/v1/namespaces/${request.release.namespace}`).then(
    () => false,
    (error: unknown) => !(error instanceof ApiError && error.code === 403),
  );
  return isMissing ? args : args.filter((arg) => arg !== '--create-namespace');
}
