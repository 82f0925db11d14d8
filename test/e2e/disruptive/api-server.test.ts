import { expect, test } from '@jest/globals';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { useSandbox } from '../support/sandbox.js';

const { namespace, controller } = useSandbox('api-server');

test('the controller outlives a restart of the API server, and reruns nothing', async () => {
  const [idle, edited] = await Promise.all(['idle', 'edited'].map((name) => namespace.installChart(name)));

  await run(inCheckout('test/cluster/restart-apiserver'), []);

  await edited.apply({ set: { colour: 'red' } });
  await edited.ready();
  expect(await edited.values()).toMatchObject({ colour: 'red' });

  await idle.settled();
  expect(await idle.jobs()).toHaveLength(1);
  expect((await controller.pod()).status.containerStatuses).toMatchObject([{ restartCount: 0 }]);
});
