import { expect, test } from '@jest/globals';
import { startController } from '../support/controller-process.js';
import { inCheckout } from '../support/environment.js';
import { useNamespace } from '../support/sandbox.js';

const namespace = useNamespace('process');

const start = (args, env = {}) =>
  startController(inCheckout('dist/helm-controller.js'), args, { WATCH_NAMESPACE: namespace.name, ...env });

test.concurrent('SIGTERM stops a working controller with exit code 0', async () => {
  const controller = start([]);
  const chart = await namespace.applyChart('seen', { ignore: true });
  await chart.reaches('Ignored');

  expect(await controller.terminate()).toMatchObject({ code: 0 });
});

test.concurrent.each([
  ['HELM_TIMEOUT', 'soon'],
  ['MAX_CONCURRENT_JOBS', '0'],
  ['WATCH_NAMESPACE', 'Not_Valid'],
  ['LISTEN_PORT', '70000'],
  ['LOG_LEVEL', 'loud'],
])('%s=%s stops the controller at start, by name', async (variable, value) => {
  const result = await start([], { [variable]: value }).exited();

  expect(result).toEqual({ code: 2, output: expect.stringContaining(variable) });
});

test.concurrent.each([
  ['a bad value for a flag', '--helm-timeout', 'soon'],
  ['an unknown flag', '--watch-namespaces', 'default'],
])('%s stops the controller at start, by name', async (_, flag, value) => {
  const result = await start([flag, value]).exited();

  expect(result).toEqual({ code: 2, output: expect.stringContaining(flag) });
});
