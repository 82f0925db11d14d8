import { expect, test } from '@jest/globals';
import { classify, type Step } from '../../../../src/api/runner/helm-errors.js';
import { resultOf } from '../../../../src/job/read/result.js';
import { anExit } from '../../builders.js';

const LOCKED = 'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress';
const CONFLICT =
  'UPGRADE FAILED: conflict occurred while applying object apps/web apps/v1, Kind=Deployment: Apply failed with 1 conflict: conflict with "kubectl" with subresource "scale" using apps/v1: .spec.replicas';

// As Helm 3.19 and 4.2 printed them, but for the names.
test.each([
  ['HookFailed', 'failed pre-install: 1 error occurred:\n\t* pod web-hook failed'],
  [
    'HookFailed',
    'failed pre-install: resource Pod/apps/web-hook not ready. status: Failed, message: pod web-hook failed',
  ],
  ['WorkloadNotReady', 'resource Widget/apps/web not ready. status: InProgress, message: \ncontext deadline exceeded'],
  ['ReleaseLocked', LOCKED],
  ['FieldConflict', CONFLICT],
  [
    'ImmutableField',
    'UPGRADE FAILED: cannot patch "web" with kind Deployment: Deployment.apps "web" is invalid: spec.selector: Invalid value: {"matchLabels":{"app":"renamed"}}: field is immutable',
  ],
  [
    'ImmutableField',
    'UPGRADE FAILED: server-side apply failed for object apps/web /v1, Kind=ConfigMap: ConfigMap "web" is invalid: data: Forbidden: field is immutable when `immutable` is set',
  ],
  [
    'RemovedAPI',
    'UPGRADE FAILED: unable to build kubernetes objects from current release manifest: resource mapping not found for name: "web" namespace: "" from "": no matches for kind "Widget" in version "example.test/v1beta1"\nensure CRDs are installed first',
  ],
  [
    'HelmFailed',
    'UPGRADE FAILED: failed to create resource: ConfigMap "web" is invalid: data[not a key]: Invalid value: "not a key": a valid config key must consist of alphanumeric characters',
  ],
])('%s is the reason for %j', (reason, message) => expect(classify(message)).toBe(reason));

// Composed, each to hold the words of a reason that is not its own.
test.each([
  ['RenderFailed', 'execution error at (web/templates/a.yaml:1:3): this field is immutable'],
  ['RenderFailed', 'execution error at (web/templates/a.yaml:1:3): failed pre-flight check'],
  ['Forbidden', 'executing "web/templates/a.yaml" at <lookup>: error calling lookup: secrets "a" is forbidden: User'],
  ['APIUnavailable', 'executing "web/templates/a.yaml" at <lookup>: error calling lookup: connection refused'],
  ['WebhookFailed', 'failed calling webhook "a.example.test": context deadline exceeded'],
  ['APIUnavailable', 'Kubernetes cluster unreachable: context deadline exceeded'],
  ['APIUnavailable', 'unable to build kubernetes objects from current release manifest: connection refused'],
  ['MissingAPI', 'unable to build kubernetes objects from release manifest: no matches for kind "Widget"'],
])('%s is the reason for the lookalike %j', (reason, message) => expect(classify(message)).toBe(reason));

const BAD_WEBHOOK =
  'failed calling webhook "a.example.test": Post "https://a.b.svc:443/": tls: x509: unknown authority';
const REMOTE_REF = `values don't meet the specifications of the schema(s): failing loading "https://a.test/s.json": 503`;

// Composed too.
test.each<[Step, string, string]>([
  [
    'fetch',
    'context deadline exceeded (Client.Timeout or context cancellation while reading body)',
    'SourceUnavailable',
  ],
  ['fetch', 'unexpected EOF', 'SourceUnavailable'],
  ['fetch', 'context deadline exceeded', 'SourceUnavailable'],
  ['fetch', 'the proxy has denied the request', 'SourceUnavailable'],
  ['fetch', 'chart "web" not found in https://a.test repository', 'ChartNotFound'],
  ['fetch', 'query: failed to query with labels: secrets is forbidden: User', 'Forbidden'],
  ['fetch', 'query: failed to query with labels: the server is shutting down', 'APIUnavailable'],
  ['fetch', 'failed to parse /config/values.yaml: error converting YAML', 'InvalidValues'],
  ['render', REMOTE_REF, 'SourceUnavailable'],
  ['render', 'current release manifest: the server is currently unable to handle the request', 'APIUnavailable'],
  ['render', 'chart requires kubeVersion: >=9 which is incompatible with Kubernetes v1.34.3', 'RenderFailed'],
  [
    'render',
    'create: failed to create: Secret "sh.helm.release.v1.a.v1" is invalid: data: Too long',
    'ReleaseTooLarge',
  ],
  ['render', 'failed to install CRD crds/a.yaml: not ready', 'HelmFailed'],
  ['apply', BAD_WEBHOOK, 'WebhookFailed'],
  ['apply', 'admission webhook "a" denied the request: failed to fetch the image: x509: expired', 'Forbidden'],
  ['apply', 'admission webhook "a" denied the request: execution error at (policy:1)', 'Forbidden'],
  ['apply', 'context deadline exceeded', 'WorkloadNotReady'],
])('while Helm is to %s, %j means %s', (step, message, reason) => expect(classify(message, step)).toBe(reason));

test.each([LOCKED, CONFLICT])('only a plain Helm is said to lack the runner after %j', (message) => {
  expect(resultOf(anExit(1, `Error: ${message}`), undefined).failure?.message).toContain('has no runner');
  expect(resultOf(anExit(1, { error: { message } }), undefined).failure?.message).toBe(message);
});
