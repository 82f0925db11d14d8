import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { loadKubeConfig } from '../../src/kube/kubeconfig.js';
import { Transport } from '../../src/kube/transport.js';

test('an idle connection is closed before the API server closes it, so no request meets one that is closing', async () => {
  const response = await new Transport(loadKubeConfig(), () => undefined).raw({ path: '/version' });
  const { socket } = response;
  await text(response);

  const closedByServer = once(socket, 'end').then(() => 'the API server');
  const closed = once(socket, 'close').then(() => 'the client');

  expect(await Promise.race([closedByServer, closed])).toBe('the client');
});
