/** The commands that the runner gives Helm. All of this is pure. */
import { commonFlags, flagsOf, labelsFlag, valuesFlags } from '../../../src/api/runner/helm-arguments.js';
import type { RunnerRequest, UpgradeRequest } from '../../../src/api/runner/request.js';

/** What the runner has decided about one run of Helm. */
export interface Method {
  isVersion4: boolean;
  isServerSide: boolean;
}

/** The runner prunes, so that Helm neither writes before the review nor removes the last good revision. */
const NO_PRUNING = '--history-max=0';

/** `chart` names the chart. The runner applies `crds/` and creates the namespace. */
export function upgradeArguments(request: UpgradeRequest, chart: string[], method: Method): string[] {
  const flags = [...installFlags(request, method), '--reset-values', NO_PRUNING];
  return ['upgrade', '--install', request.release.name, ...chart, ...flags];
}

/** An install over a release that has only failed. It adopts the objects that exist. */
export function installAgainArguments(request: UpgradeRequest, chart: string[], method: Method): string[] {
  return ['install', '--replace', request.release.name, ...chart, ...installFlags(request, method)];
}

export function templateArguments(request: UpgradeRequest, chart: string[]): string[] {
  const flags = flagsOf({ '--namespace': request.release.namespace, '--no-hooks': request.options.disableHooks });
  return ['template', request.release.name, ...chart, ...flags, ...renderFlags(request)];
}

export function rollbackArguments(request: RunnerRequest, revision: number, method: Method): string[] {
  return ['rollback', request.release.name, String(revision), ...applyFlags(request, method), NO_PRUNING];
}

/** The runner waits for the objects to go, and only then deletes the records. */
export function uninstallArguments(request: RunnerRequest): string[] {
  return ['uninstall', request.release.name, ...commonFlags(request), '--keep-history'];
}

export function testArguments({ release, timeoutSeconds }: RunnerRequest): string[] {
  return ['test', release.name, ...flagsOf({ '--namespace': release.namespace, '--timeout': `${timeoutSeconds}s` })];
}

function installFlags(request: UpgradeRequest, method: Method): string[] {
  const switches = flagsOf({
    '--skip-crds': true,
    // Helm would download megabytes of schemas, only to learn that the API server validates objects itself.
    '--disable-openapi-validation': true,
    '--take-ownership': request.options.takeOwnership,
  });
  return [...applyFlags(request, method), ...switches, labelsFlag(request.labels), ...renderFlags(request)];
}

function renderFlags(request: UpgradeRequest): string[] {
  return [...flagsOf({ '--skip-schema-validation': request.options.skipSchemaValidation }), ...valuesFlags(request)];
}

/** There is no `--wait`, since the runner watches the rollout itself. */
function applyFlags(request: RunnerRequest, method: Method): string[] {
  return [...commonFlags(request), ...methodFlags(request, method)];
}

/** Never `auto`, since `--force-conflicts` is an error when that resolves to client-side. */
function methodFlags({ options }: RunnerRequest, { isVersion4, isServerSide }: Method): string[] {
  const { forceConflicts = true, forceReplace } = options;
  if (!isVersion4) return flagsOf({ '--force': forceReplace });
  const force = isServerSide ? { '--force-conflicts': forceConflicts } : { '--force-replace': forceReplace };
  return [`--server-side=${isServerSide}`, ...flagsOf(force)];
}
