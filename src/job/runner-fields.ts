/** The fields of a spec that the runner carries out, since Helm's command line cannot. */
import { RUNNER_OPTIONS, type RunnerOptions, type Safeguard } from '../api/runner.js';
import type { Spec } from '../api/spec/spec.js';
import type { Attempt } from '../api/status.js';
import { patchesOf } from './patches.js';

interface Need {
  safeguard: Safeguard;
  /** The field that a plain Helm has to refuse. Absent if a flag is enough for it, but not for an older runner. */
  refused?: string;
  applies: (spec: Spec, attempt: Attempt) => unknown;
}

const NEEDS: Need[] = [
  {
    safeguard: 'keepOnUpgrade',
    refused: 'driftIgnore[].keepOnUpgrade',
    applies: ({ driftIgnore }, { action }) => action !== 'Check' && driftIgnore?.some((rule) => rule.keepOnUpgrade),
  },
  { safeguard: 'pending', applies: (_, { follows }) => follows },
  { safeguard: 'git', refused: 'git', applies: ({ git }) => git },
  { safeguard: 'valuesFiles', refused: 'valuesFiles', applies: ({ valuesFiles }) => valuesFiles?.length },
  { safeguard: 'postRenderers', refused: 'postRenderers or commonMetadata', applies: patchesOf },
  { safeguard: 'cosign', refused: 'verify', applies: ({ verify }) => verify?.provider === 'cosign' },
  { safeguard: 'provenance', applies: ({ verify }) => verify?.provider === 'pgp' },
  {
    safeguard: 'rollbackAndRetry',
    refused: 'failurePolicy',
    applies: ({ failurePolicy }) => failurePolicy === 'rollbackAndRetry',
  },
  { safeguard: 'cleanupOnFail', refused: 'cleanupOnFail', applies: ({ cleanupOnFail }) => cleanupOnFail },
  { safeguard: 'forceReplace', refused: 'forceReplace', applies: ({ forceReplace }) => forceReplace },
  { safeguard: 'disableHooks', applies: ({ disableHooks }) => disableHooks },
  { safeguard: 'risks', refused: 'approval', applies: (_, { mayRisk }) => mayRisk },
];

/** What the runner of an upgrade, a plan or a check must not skip. */
export function safeguardsOf(spec: Spec, attempt: Attempt): Safeguard[] {
  return NEEDS.filter(({ applies }) => applies(spec, attempt)).map(({ safeguard }) => safeguard);
}

/** The fields for which such a Job fails in an image without the runner. */
export function fieldsRefusedByHelm(spec: Spec, attempt: Attempt): string[] {
  return NEEDS.flatMap(({ refused, applies }) => (refused && applies(spec, attempt) ? `spec.${refused}` : []));
}

/** The fields that do nothing in an image without the runner. */
export function fieldsSkippedByHelm(spec: Spec): string[] {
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

export function runnerOptions(spec: Spec, { follows, onlyReports }: Attempt): RunnerOptions {
  const options: RunnerOptions = Object.fromEntries(RUNNER_OPTIONS.map((field) => [field, spec[field]]));
  // Whoever asked for a rollback is handling an incident, and may be editing objects on purpose.
  const mayRepair = !onlyReports && follows?.action !== 'Rollback';
  return spec.driftPolicy === 'Correct' && !mayRepair ? { ...options, driftPolicy: 'Detect' } : options;
}
