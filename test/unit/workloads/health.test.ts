import { expect, test } from '@jest/globals';
import { healthOf } from '../../../src/workloads/health.js';
import { isPodOf, problemOfPod } from '../../../src/workloads/pods.js';

const is = (type: string, status = 'True', more = {}) => ({ conditions: [{ type, status, ...more }] });
const API = { Job: 'batch/v1', Deployment: 'apps/v1', ReplicaSet: 'apps/v1', Widget: 'example.test/v1' };

function verdictOf(kind: string, status, { spec = {}, metadata = {} } = {}) {
  const apiVersion = kind === 'CustomResourceDefinition' ? 'apiextensions.k8s.io/v1' : (API[kind] ?? 'v1');
  const { lack, hasFailed } = healthOf({ apiVersion, kind, metadata: { generation: 2, ...metadata }, spec, status });
  return hasFailed ? 'failed' : lack ? 'waiting' : 'healthy';
}

test.each<[string, string, object | undefined, string, object?]>([
  ['Job', 'runs', { active: 1 }, 'waiting'],
  ['Job', 'is complete', is('Complete'), 'healthy'],
  ['Job', 'has failed', is('Failed'), 'failed'],
  ['Job', 'is about to fail', is('FailureTarget'), 'failed'],
  ['Job', 'is suspended', {}, 'healthy', { spec: { suspend: true } }],
  ['Pod', 'is ready', { phase: 'Running', ...is('Ready') }, 'healthy'],
  ['Pod', 'crashes', { phase: 'Running', ...is('Ready', 'False') }, 'waiting'],
  ['Pod', 'has succeeded', { phase: 'Succeeded' }, 'healthy'],
  ['Pod', 'has failed', { phase: 'Failed' }, 'failed'],
  ['PersistentVolumeClaim', 'is bound', { phase: 'Bound' }, 'healthy'],
  ['PersistentVolumeClaim', 'has no status', undefined, 'waiting'],
  [
    'PersistentVolumeClaim',
    'is being deleted',
    { phase: 'Bound' },
    'waiting',
    { metadata: { deletionTimestamp: 'now' } },
  ],
  ['CustomResourceDefinition', 'is established', is('Established'), 'healthy'],
  ['CustomResourceDefinition', "has another's names", is('NamesAccepted', 'False'), 'failed'],
  [
    'Deployment',
    'may lose its only pod',
    { observedGeneration: 2, replicas: 1, updatedReplicas: 1, ...is('Available') },
    'waiting',
  ],
  ['Deployment', 'is paused', {}, 'healthy', { spec: { paused: true } }],
  ['ReplicaSet', 'lacks a pod', { observedGeneration: 2 }, 'waiting'],
  ['ReplicaSet', 'has its pod', { observedGeneration: 2, availableReplicas: 1 }, 'healthy'],
  ['Widget', 'has no status', undefined, 'healthy'],
  ['Widget', 'has conditions of its own shape', { conditions: { ready: false } }, 'healthy'],
  ['Widget', 'counts its generation in text', { observedGeneration: 'abc123' }, 'healthy'],
  ['Widget', 'is not Ready', is('Ready', 'False'), 'waiting'],
  ['Widget', 'was Ready before its spec changed', { observedGeneration: 1, ...is('Ready') }, 'waiting'],
  ['Widget', 'says so only in its condition', is('Ready', 'True', { observedGeneration: 1 }), 'waiting'],
  ['Widget', 'is reconciling', is('Reconciling'), 'waiting'],
  ['Widget', 'is stalled', is('Stalled'), 'failed'],
  ['Widget', 'was stalled before its spec changed', { observedGeneration: 1, ...is('Stalled') }, 'waiting'],
])('a %s that %s', (kind, _, status, verdict, more = {}) => expect(verdictOf(kind, status, more)).toBe(verdict));

test.each([
  ['its ReplicaSet', { name: 'web-abc', uid: 'other' }, true],
  ["a longer name's ReplicaSet", { name: 'web-api-abc', uid: 'other' }, false],
  ['a Job with its labels', { name: 'web-migrate', uid: 'other' }, false],
])("a pod that is owned by %s is a Deployment's: %j, %s", (_, owner, expected) => {
  const pod = { metadata: { labels: { 'pod-template-hash': 'abc' }, ownerReferences: [owner] } };
  expect(isPodOf(pod, { kind: 'Deployment', metadata: { name: 'web', uid: 'web' } })).toBe(expected);
});

test('the container that fails is named, and not one that only waits beside it', () => {
  const containerStatuses = [
    { name: 'proxy', ready: false, restartCount: 0, state: { running: {} } },
    { name: 'main', ready: false, restartCount: 0, state: { waiting: { reason: 'ImagePullBackOff' } } },
  ];
  expect(problemOfPod({ metadata: { name: 'a' }, status: { containerStatuses } })).toBe(
    'pod a, container main is in ImagePullBackOff',
  );
});
