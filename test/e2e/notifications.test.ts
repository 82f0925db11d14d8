import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { listen } from '../support/server.js';
import { eventually } from '../support/wait.js';

const home = useNamespace('notify');
const namespace = useNamespace('notify-charts');
useController(home, {
  watchNamespaces: [namespace.name],
  runner: { namespaces: [namespace.name] },
  notifications: { receivers: [{ name: 'chat', format: 'slack', secretName: 'chat' }] },
});

test("a receiver in the chart's values is told, with a Secret that the controller may read by its name", async () => {
  const received: string[] = [];
  const server = createServer(async (request, response) => {
    received.push(JSON.parse(await text(request)).text);
    response.end();
  });
  await applySecret(home, 'chat', { url: `http://${await listen(server)}` });

  await namespace.applyChart('invalid', { valuesContent: 'a: b: c' });

  await eventually(async () => expect(received).toEqual([`HelmChart ${namespace.name}/invalid has failed`]));
});
