import { expect, test } from '@jest/globals';
import type { V1ContainerStatus } from '../../../src/kube/types.js';
import { problemOfPod } from '../../../src/workloads/pods.js';

const exited = { terminated: { exitCode: 137, reason: 'OOMKilled' } };

test.each<[string, Partial<V1ContainerStatus>]>([
  ['is running but not ready', { state: { running: {} } }],
  ['is in ErrImagePull (no such image)', { state: { waiting: { reason: 'ErrImagePull', message: 'no such image' } } }],
  ['exited with code 137 (OOMKilled), has restarted once', { state: exited, restartCount: 1 }],
  [
    'is in CrashLoopBackOff, exited with code 137 (OOMKilled), has restarted 2 times',
    { state: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off' } }, lastState: exited, restartCount: 2 },
  ],
])('a container that %s is described so', (problem, status) => {
  const container = { name: 'main', image: '', imageID: '', ready: false, restartCount: 0, ...status };
  const containerStatuses = [{ ...container, name: 'healthy', ready: true }, container];
  expect(problemOfPod({ metadata: { name: 'web' }, status: { containerStatuses } })).toBe(
    `pod web, container main ${problem}`,
  );
});

test("a pod that cannot be scheduled is described in the scheduler's words", () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', message: 'Insufficient cpu' }];
  expect(problemOfPod({ metadata: { name: 'web' }, status: { conditions } })).toBe(
    'pod web cannot be scheduled: Insufficient cpu',
  );
});
