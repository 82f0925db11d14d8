import { expect, test } from '@jest/globals';
import { startGate } from '../support/gate.js';
import { useSandbox } from '../support/sandbox.js';

const { namespace, controller } = useSandbox('restart');

test('a restart with other defaults reruns nothing, and picks up the Job that was running', async () => {
  const gate = await startGate();
  const [idle, busy] = await Promise.all([namespace.installChart('idle'), namespace.applyChart('busy', gate.spec)]);
  await gate.reached();

  await controller.install({ jobImage: { tag: 'helm3' }, helmTimeout: '7m' });
  gate.open();

  for (const chart of [idle, busy]) {
    await chart.settled();
    expect(await chart.jobs()).toHaveLength(1);
    expect(await chart.revisions()).toEqual(['deployed']);
  }

  await idle.apply({ timeout: undefined, set: { colour: 'red' } });
  await idle.ready();
  const [helm] = (await idle.jobs())[1].spec.template.spec.containers;
  expect(helm.image).toMatch(/:helm3$/);
  expect(helm.args.join(' ')).toMatch(/--timeout[= ](7m|420s)/);
});
