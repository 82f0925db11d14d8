/** The arguments of the Job's container: all of a request that a plain Helm can do. The runner does not read them. */
import { LABEL } from '../api/names.js';
import { ACTIONS } from '../api/runner/actions.js';
import {
  chartArguments,
  commonFlags,
  DEFAULT_MAX_HISTORY,
  flagsOf,
  labelsFlag,
  POST_RENDERER_FLAG,
  valuesFlags,
  waitsForJobs,
} from '../api/runner/helm-arguments.js';
import { DIGEST_VARIABLE, type RunnerRequest, type UpgradeRequest } from '../api/runner/request.js';
import { FOR_KUBELET, literal } from './container-inputs.js';

/** With `needsRunner`, a plain Helm refuses them. */
export function containerArguments(request: RunnerRequest, needsRunner = false): string[] {
  const { name } = request.release;
  switch (request.action) {
    case 'Uninstall':
      return ['uninstall', name, ...releaseFlags(request), '--ignore-not-found'];
    case 'Rollback':
      return ['rollback', name, String(request.revision), ...releaseFlags(request), ...revisionFlags(request)];
    case 'Apply':
    case 'Plan':
    case 'Check': {
      const flags = upgradeFlags(request, needsRunner).map(literal);
      const digest = request.hasSecretDigest
        ? [labelsFlag({ [LABEL.digest]: FOR_KUBELET.variable(DIGEST_VARIABLE) })]
        : [];
      return ['upgrade', '--install', name, ...chartArguments(request.location, FOR_KUBELET), ...digest, ...flags];
    }
  }
}

function upgradeFlags(request: UpgradeRequest, needsRunner: boolean): string[] {
  const { action, options } = request;
  return [
    ...releaseFlags(request),
    ...flagsOf({ '--create-namespace': request.createsNamespace }),
    // Without this, an upgrade with no values at all would keep the previous ones.
    '--reset-values',
    ...revisionFlags(request),
    ...flagsOf({
      '--skip-crds': options.crdPolicy === 'Skip',
      '--take-ownership': options.takeOwnership,
      '--skip-schema-validation': options.skipSchemaValidation,
    }),
    labelsFlag(request.labels),
    // Even in an image without the runner, a Plan or a Check changes nothing.
    ...(ACTIONS[action].changesRelease ? [] : ['--dry-run=server', '--hide-secret']),
    ...(needsRunner ? [POST_RENDERER_FLAG] : []),
    ...valuesFlags(request),
  ];
}

/** A plain Helm has to do the waiting itself. */
function releaseFlags(request: RunnerRequest): string[] {
  return [...commonFlags(request), ...flagsOf({ '--wait': request.options.wait !== false })];
}

/** For the commands that make a revision. */
function revisionFlags(request: RunnerRequest): string[] {
  const { maxHistory = DEFAULT_MAX_HISTORY } = request.options;
  return flagsOf({ '--history-max': maxHistory, '--wait-for-jobs': waitsForJobs(request) });
}
