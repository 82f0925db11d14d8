import { expect, test } from '@jest/globals';
import { summarizeWorkload, type Workload } from '../../../src/workloads/summary.js';
import { START } from '../builders.js';

const HELM = { manager: 'helm', time: '2030-01-01T00:00:00Z' };
const LATER = '2030-01-01T00:01:00Z';

/** `pods` is how many there are, how many are up to date, and how many are available. */
function workload(kind: string, pods: number[], { generation = 2, wanted = 3, spec = {}, by = [], status = {} } = {}) {
  const [replicas, updated, available] = pods;
  const counts = {
    Deployment: { replicas, updatedReplicas: updated, availableReplicas: available },
    StatefulSet: { replicas, updatedReplicas: updated, readyReplicas: replicas, availableReplicas: available },
    DaemonSet: {
      desiredNumberScheduled: wanted,
      currentNumberScheduled: replicas,
      updatedNumberScheduled: updated,
      numberAvailable: available,
    },
  };
  return {
    metadata: { name: 'web', generation, managedFields: [HELM, ...by] },
    spec: { ...(kind !== 'DaemonSet' && { replicas: wanted }), ...spec },
    status: { observedGeneration: generation, ...counts[kind], ...status },
  };
}

function follow(kind, ...versions): Workload[] {
  let before: Workload | undefined;
  return [workload(kind, [3, 3, 3]), ...versions]
    .map((raw) => (before = summarizeWorkload(kind, raw, before, START)))
    .slice(1);
}

const verdictOf = ({ lack, rollingSince }: Workload) => (rollingSince ? 'rolling' : (lack ?? 'well'));

test.each(
  ['Deployment', 'StatefulSet', 'DaemonSet'].flatMap((kind) => [
    [
      kind,
      'loses a pod',
      [
        [3, 3, 2],
        [3, 3, 3],
      ],
      {},
      ['2 of 3 pods are available', 'well'],
    ],
    [
      kind,
      'rolls out',
      [
        [3, 0, 3],
        [3, 1, 2],
        [3, 3, 2],
        [3, 3, 3],
      ],
      { generation: 3 },
      ['rolling', 'rolling', 'rolling', 'well'],
    ],
    [
      kind,
      'loses its pods in a rollout',
      [
        [3, 1, 2],
        [3, 1, 0],
      ],
      { generation: 3 },
      ['rolling', '0 of 3 pods are available'],
    ],
    [
      kind,
      'grows',
      [
        [3, 3, 3],
        [9, 9, 3],
        [9, 9, 9],
        [9, 9, 8],
      ],
      { wanted: 9 },
      ['rolling', 'rolling', 'well', '8 of 9 pods are available'],
    ],
  ]),
)('a %s that %s', (kind: string, _, steps: number[][], options: object, verdicts) => {
  expect(follow(kind, ...steps.map((pods) => workload(kind, pods, options))).map(verdictOf)).toEqual(verdicts);
});

const STUCK = { conditions: [{ type: 'Progressing', reason: 'ProgressDeadlineExceeded' }] };

test.each<[string, string, number[], object, string]>([
  ['Deployment', 'is recreated', [0, 0, 0], { generation: 3, spec: { strategy: { type: 'Recreate' } } }, 'rolling'],
  [
    'Deployment',
    'passes its deadline',
    [4, 1, 3],
    { generation: 3, status: STUCK },
    'its rollout has passed its deadline, and 1 of 3 pods are up to date',
  ],
  ['Deployment', 'is scaled to nothing', [0, 0, 0], { generation: 3, wanted: 0 }, 'well'],
  [
    'StatefulSet',
    'has reached its partition',
    [3, 1, 3],
    { spec: { updateStrategy: { rollingUpdate: { partition: 2 } } } },
    'well',
  ],
  [
    'StatefulSet',
    'waits for its pods to be deleted',
    [3, 0, 3],
    { spec: { updateStrategy: { type: 'OnDelete' } } },
    'well',
  ],
])('a %s that %s', (kind, _, pods, options, verdict) => {
  expect(follow(kind, workload(kind, pods, options)).map(verdictOf)).toEqual([verdict]);
});

test('while no pod serves, a new size does not give a rollout more time', () => {
  const down = (generation: number, wanted: number) => workload('StatefulSet', [1, 1, 0], { generation, wanted });
  const first = summarizeWorkload(
    'StatefulSet',
    down(3, 1),
    summarizeWorkload('StatefulSet', workload('StatefulSet', [1, 1, 1], { wanted: 1 }), undefined, START),
    START,
  );
  expect(summarizeWorkload('StatefulSet', down(4, 2), first, START + 60_000)).toMatchObject({
    isDown: true,
    rollingSince: START,
  });
});

const scaler = (manager: string) => ({ manager, subresource: 'scale' });

test.each<[string, object, string | undefined]>([
  ['kubectl edit', { spec: { paused: true }, by: [{ manager: 'kubectl-edit', time: LATER }] }, 'kubectl-edit'],
  ['kubectl scale', { wanted: 1, by: [scaler('kubectl')] }, 'kubectl'],
  ['an edit that only removes a field', { spec: { template: {} } }, 'someone'],
  [
    'an edit beside an autoscaler',
    { spec: { paused: true }, by: [scaler('keda'), { manager: 'argocd', time: LATER }] },
    'argocd',
  ],
  ['an autoscaler', { wanted: 5, by: [scaler('kube-controller-manager')] }, undefined],
  ['Helm', { spec: { paused: true }, by: [{ manager: 'helm', time: LATER }] }, undefined],
  ['a change of status', { status: STUCK }, undefined],
])('the editor after %s', (_, options, editor) => {
  expect(follow('Deployment', workload('Deployment', [3, 3, 3], options))[0].editor).toBe(editor);
});

test('a change that says nothing new is no new version', () => {
  const [first, second] = follow(
    'Deployment',
    ...[1, 2].map((collisionCount) => workload('Deployment', [3, 3, 3], { status: { collisionCount } })),
  );
  expect(second.metadata).toEqual(first.metadata);
});
