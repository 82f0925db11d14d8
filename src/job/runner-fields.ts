/** The fields of a spec that the runner carries out, since Helm's command line cannot. */
import { RUNNER_OPTIONS, type RunnerOptions } from '../api/runner/request.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status/memory.js';
import { approvalOf, type Defaults } from './defaults.js';
import { patchesOf } from './validation/patches.js';

/** The fields for which an upgrade, a plan or a check fails in an image without the runner. */
export function fieldsRefusedByHelm(spec: Spec, action: Attempt['action'], defaults: Defaults): string[] {
  return namesOfSet({
    'driftIgnore[].keepOnUpgrade': action !== 'Check' && spec.driftIgnore?.some((rule) => rule.keepOnUpgrade),
    git: spec.git,
    valuesFiles: spec.valuesFiles?.length,
    'postRenderers or commonMetadata': patchesOf(spec),
    verify: spec.verify?.provider === 'cosign',
    failurePolicy: spec.failurePolicy === 'rollbackAndRetry',
    cleanupOnFail: spec.cleanupOnFail,
    forceReplace: spec.forceReplace,
    soak: action === 'Apply' && spec.soak,
    approval: action === 'Apply' && approvalOf(spec, defaults) !== 'Automatic',
  });
}

/** The fields that do nothing in an image without the runner. */
export function fieldsSkippedByHelm(spec: Spec): string[] {
  return namesOfSet({
    failurePolicy: spec.failurePolicy === 'rollback' || spec.failurePolicy === 'reinstall',
    waitStrategy: spec.waitStrategy === 'legacy',
    healthCheckExprs: spec.healthCheckExprs?.length,
    serverSide: (spec.serverSide ?? 'auto') !== 'auto',
    forceConflicts: spec.forceConflicts,
    overrideManagers: spec.overrideManagers?.length,
    decryption: spec.decryption,
    crdPolicy: spec.crdPolicy === 'Update',
    test: spec.test,
  });
}

function namesOfSet(fields: Record<string, unknown>): string[] {
  return Object.entries(fields).flatMap(([field, isSet]) => (isSet ? [`spec.${field}`] : []));
}

export function runnerOptions(spec: Spec, { trigger }: Attempt): RunnerOptions {
  const options: RunnerOptions = Object.fromEntries(RUNNER_OPTIONS.map((field) => [field, spec[field]]));
  return spec.driftPolicy === 'Correct' && trigger.onlyReports ? { ...options, driftPolicy: 'Detect' } : options;
}
