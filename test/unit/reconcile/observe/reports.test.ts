import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { progressLine } from '../../../../src/api/runner/progress.js';
import { Reports } from '../../../../src/reconcile/observe/reports.js';
import { Store } from '../../../../src/runtime/store.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const line = (tag: string, phase, message = 'text') => progressLine(tag, { phase, message });
const OURS = '0123abcd';

test.each<[string, string[], string | undefined]>([
  [
    "the runner's newest line",
    [line(OURS, 'Working'), line(OURS, 'Waiting'), 'Helm', line(OURS, 'Soaking')],
    'Soaking',
  ],
  [
    "no line that a chart's notes make up",
    [line(OURS, 'Working'), line(OURS, 'Waiting'), line('ffffffff', 'Soaking')],
    'Waiting',
  ],
  ['none that a pod has copied', [line(OURS, 'Working'), `pod/main | ${line(OURS, 'Soaking')}`], undefined],
  [
    'none at all of an image without the runner',
    ['Release "web" has been upgraded.', line(OURS, 'Working'), line(OURS, 'Soaking')],
    undefined,
  ],
])('the controller believes %s', async (_, lines, phase) => {
  const place = { namespace: 'apps', name: 'web' };
  const pod = { metadata: { ...place, uid: 'uid', resourceVersion: '1' }, chart: place, helm: { kind: 'Running' } };
  const pods = new Store(
    () => [],
    () => undefined,
  );
  pods.put(pod);
  const reports = new Reports(
    pods,
    { cluster: { pods: { log: () => lines } }, signal: new AbortController().signal },
    () => undefined,
  );

  reports.of(pod);
  await jest.advanceTimersByTimeAsync(6000);

  expect(reports.of(pod)?.phase).toBe(phase);
});
