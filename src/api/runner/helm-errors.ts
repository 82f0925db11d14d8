/** The runner uses this before it redacts a message. The controller uses it on what a plain Helm image printed. */
import type { FailureReason } from '../status/reasons.js';

/** `render` is all that Helm does with a chart before it stores a revision, and `apply` is all that it does after. */
export type Step = 'fetch' | 'render' | 'apply';

/** The words of an error, its reason, and the steps in which the words can mean that, if not in all. */
type Rule = [RegExp, FailureReason, Step[]?];

const AFTER_FETCH: Step[] = ['render', 'apply'];
const NO_ANSWER = /connection (refused|reset)|i\/o timeout|Client\.Timeout|TLS handshake timeout|etcdserver: /;

/** Helm's exit code is always 1, so within a step its words are all there is to go by. The first match wins. */
const RULES: Rule[] = [
  [/for "--post-renderer" flag|"docker-credential-[^"]*": executable file not found/, 'Unsupported'],
  // A template that asks the cluster may fare better next time.
  [/error calling lookup: .* is forbidden: /s, 'Forbidden', ['render']],
  [/error calling lookup: /, 'APIUnavailable', ['render']],
  // Before the rest, since a chart's own message can say anything.
  [/(execution|parse) error (at|in) \(|YAML parse error on|executing "[^"]*" at </, 'RenderFailed', ['render']],
  [/chart requires kubeVersion/, 'RenderFailed', ['render']],
  [/failed (pre|post)-|(pre|post)-\w+ hooks failed|Hook (pre|post)-\w+ .* failed/, 'HookFailed', ['apply']],
  [/another operation \(install\/upgrade\/rollback\) is in progress/, 'ReleaseLocked'],
  [/create: failed to create: .*(Too long|too large|larger than max)/, 'ReleaseTooLarge', ['render']],
  [/failed calling webhook|conversion webhook for .* failed/, 'WebhookFailed'],
  [/cluster unreachable|query: failed to query with labels: (?!.* is forbidden)/, 'APIUnavailable'],
  [/currently unable to handle the request|stale GroupVersion discovery/, 'APIUnavailable', AFTER_FETCH],
  [
    /removed kubernetes api|objects (from current release manifest|for delete).*no matches for kind/s,
    'RemovedAPI',
    AFTER_FETCH,
  ],
  [/no matches for kind|resource mapping not found/, 'MissingAPI', AFTER_FETCH],
  [/exists and cannot be imported into the current release/, 'ObjectExists', AFTER_FETCH],
  [/Apply failed with \d+ conflict/, 'FieldConflict', AFTER_FETCH],
  [
    /(field|spec) is immutable|updates to statefulset spec|may not change once set|can ?not be less than (previous|status)/,
    'ImmutableField',
    AFTER_FETCH,
  ],
  [
    /pod updates may not change|cannot change roleRef|only dynamically provisioned pvc can be resized/,
    'ImmutableField',
    AFTER_FETCH,
  ],
  [/open \/decrypted\/\S+: no such file/, 'DecryptionFailed'],
  [
    /failed to fetch provenance|sha256 sum does not match|provenance does not contain|openpgp: |signature block not found|failed to load keyring/,
    'VerificationFailed',
    ['fetch'],
  ],
  // A schema's remote $ref is part of the chart.
  [/failing loading "https?:/, 'SourceUnavailable', ['render']],
  // Helm reads the values while it is held after the download.
  [
    /failed to parse \/\S+|values don't meet the specifications|failed parsing --set/,
    'InvalidValues',
    ['fetch', 'render'],
  ],
  [
    /chart "[^"]*" (version "[^"]*" )?not found|failed to fetch .* 404|could not locate a version matching/,
    'ChartNotFound',
    ['fetch'],
  ],
  [/\.tgz: NoSuchKey|digest mismatch|unable to locate any tags|name unknown: /i, 'ChartNotFound', ['fetch']],
  [
    /repo \S+ not found|non-absolute URLs should be|(FetchReference|failed to resolve).*: not found/,
    'ChartNotFound',
    ['fetch'],
  ],
  [
    /not a valid chart repository or cannot be reached|failed to (fetch|download)|FetchReference|Get "[^"]*\.tgz"|x509: |"https?:[^"]*\/v2\/|protocol handler|plugin ".*" exited|while reading body/,
    'SourceUnavailable',
    ['fetch'],
  ],
  [/ is forbidden: /, 'Forbidden'],
  [/denied (the )?request/, 'Forbidden', AFTER_FETCH],
  [NO_ANSWER, 'APIUnavailable', ['render']],
  [/context deadline exceeded|timed out waiting for the condition|resource .*not ready/, 'WorkloadNotReady', ['apply']],
];

/** Only the runner knows the step. */
export function classify(message: string, step?: Step): FailureReason {
  const rule = RULES.find(([words, , steps]) => (!step || !steps || steps.includes(step)) && words.test(message));
  return rule?.[1] ?? (step === 'fetch' ? 'SourceUnavailable' : 'HelmFailed');
}
