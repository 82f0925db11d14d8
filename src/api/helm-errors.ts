/** The runner uses this before it redacts a message. The controller uses it on what a plain Helm image printed. */
import type { FailureReason } from './reasons.js';

/** Helm's exit code is always 1, so its words are all there is to go by. The first match wins. */
const HELM_ERRORS: [RegExp, FailureReason][] = [
  [/for "--post-renderer" flag/, 'Unsupported'],
  // A template that asks the cluster may fare better next time.
  [/error calling lookup: .* is forbidden: /s, 'Forbidden'],
  [/error calling lookup: /, 'HelmFailed'],
  // Before the rest, since a chart's own message can say anything.
  [/(execution|parse) error (at|in) \(|YAML parse error on|executing "[^"]*" at </, 'RenderFailed'],
  [/failed (pre|post)-|(pre|post)-\w+ hooks failed|Hook (pre|post)-\w+ .* failed/, 'HookFailed'],
  [/another operation \(install\/upgrade\/rollback\) is in progress/, 'ReleaseLocked'],
  [/removed kubernetes api|objects (from current release manifest|for delete).*no matches for kind/s, 'RemovedAPI'],
  [/no matches for kind|resource mapping not found/, 'MissingAPI'],
  [/exists and cannot be imported into the current release/, 'ObjectExists'],
  [/Apply failed with \d+ conflict/, 'FieldConflict'],
  [
    /(field|spec) is immutable|updates to statefulset spec|may not change once set|can ?not be less than (previous|status)/,
    'ImmutableField',
  ],
  [
    /pod updates may not change|cannot change roleRef|only dynamically provisioned pvc can be resized/,
    'ImmutableField',
  ],
  [/open \/decrypted\/\S+: no such file/, 'DecryptionFailed'],
  [/failed to parse \/\S+|values don't meet the specifications|failed parsing --set/, 'InvalidValues'],
  [
    /chart "[^"]*" (version "[^"]*" )?not found|failed to fetch .* 404|could not locate a version matching/,
    'ChartNotFound',
  ],
  [/\.tgz: NoSuchKey|digest mismatch|unable to locate any tags|name unknown: /i, 'ChartNotFound'],
  [/repo \S+ not found|non-absolute URLs should be|(FetchReference|failed to resolve).*: not found/, 'ChartNotFound'],
  [
    /not a valid chart repository or cannot be reached|failed to (fetch|download)|FetchReference|Get "[^"]*\.tgz"|x509: |"https?:[^"]*\/v2\/|protocol handler|plugin ".*" exited/,
    'SourceUnavailable',
  ],
  [/ is forbidden: |denied (the )?request/, 'Forbidden'],
  // These time out too, through no fault of a workload.
  [/failed calling webhook|cluster unreachable/, 'HelmFailed'],
  [/context deadline exceeded|timed out waiting for the condition|resource .*not ready/, 'WorkloadNotReady'],
];

export function classify(message: string): FailureReason {
  return HELM_ERRORS.find(([pattern]) => pattern.test(message))?.[1] ?? 'HelmFailed';
}
