import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { run } from '../../support/command.js';
import { inCheckout } from '../../support/environment.js';
import { fromPod, total } from '../../support/metrics.js';
import { useSandbox } from '../../support/sandbox.js';

const { namespace, controller } = useSandbox('api-server');

/** The codes that /healthz answers with until the promise settles. */
async function healthDuring(pod: Parameters<typeof fromPod>[0], outage: Promise<unknown>) {
  const codes = new Set<number>();
  const isOver = outage.then(() => true);
  do codes.add((await fromPod(pod, '/healthz')).status);
  while (!(await Promise.race([isOver, delay(100, false)])));
  return [...codes];
}

test('the controller stays live through a restart of the API server, and reruns nothing', async () => {
  const [idle, edited] = await Promise.all(['idle', 'edited'].map((name) => namespace.installChart(name)));
  const pod = await controller.pod();

  expect(await healthDuring(pod, run(inCheckout('test/cluster/restart-apiserver'), []))).toEqual([200]);

  const metrics = await (await fromPod(pod, '/metrics')).text();
  expect(total(metrics, 'api_requests_total', { code: '0' })).toBeGreaterThan(0);
  expect(total(metrics, 'watch_errors_total')).toBeGreaterThan(0);

  await edited.apply({ set: { colour: 'red' } });
  await edited.ready();
  expect(await edited.values()).toMatchObject({ colour: 'red' });

  await idle.settled();
  expect(await idle.jobs()).toHaveLength(1);
  expect((await controller.pod()).status.containerStatuses).toMatchObject([{ restartCount: 0 }]);
});
