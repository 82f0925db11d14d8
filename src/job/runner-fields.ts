/** The fields of a spec that the runner carries out, since Helm's command line cannot. */
import { RUNNER_OPTIONS, type RunnerOptions } from '../api/runner.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status.js';

export function runnerOptions(spec: Spec, { follows }: Attempt): RunnerOptions {
  const options: RunnerOptions = Object.fromEntries(RUNNER_OPTIONS.map((field) => [field, spec[field]]));
  // Whoever asked for a rollback is handling an incident, and may be editing objects on purpose.
  const onlyReports = follows?.action === 'Rollback' && spec.driftPolicy === 'Correct';
  return onlyReports ? { ...options, driftPolicy: 'Detect' } : options;
}

/** The fields of this spec that do nothing in an image without the runner. */
export function fieldsNeedingRunner(spec: Spec): string[] {
  const needs = {
    failurePolicy: spec.failurePolicy === 'rollback' || spec.failurePolicy === 'reinstall',
    waitStrategy: spec.waitStrategy === 'legacy',
    serverSide: (spec.serverSide ?? 'auto') !== 'auto',
    forceConflicts: spec.forceConflicts,
    overrideManagers: spec.overrideManagers?.length,
    decryption: spec.decryption,
    crdPolicy: spec.crdPolicy === 'Update',
    test: spec.test,
  };
  return Object.entries(needs).flatMap(([field, isNeeded]) => (isNeeded ? [`spec.${field}`] : []));
}
