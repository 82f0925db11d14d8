import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { inCheckout } from '../support/environment.js';
import { useSandbox } from '../support/sandbox.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';

const { namespace } = useSandbox('examples');

/** The Deployment that each example promises. A new example fails until it has a row. */
const deployments = {
  'hello.yaml': { metadata: { name: 'hello' }, status: { readyReplicas: 1 } },
  'values.yaml': {
    metadata: { name: 'hello-values' },
    spec: {
      replicas: 2,
      template: {
        metadata: { labels: { 'example.test/public': 'true' } },
        spec: { containers: [{ env: [{ value: 'Hello from valuesContent' }] }] },
      },
    },
  },
};

// dependencies.test.ts runs the stack.
const manifests = readdirSync(inCheckout('examples')).filter((name) => name.endsWith('.yaml') && name !== 'stack.yaml');

test.concurrent.each(manifests)('examples/%s installs as written', async (file) => {
  const filename = `--filename=${inCheckout(`examples/${file}`)}`;
  await namespace.kubectl('apply', filename);
  await namespace.kubectl('wait', '--for=condition=Ready', filename, KUBECTL_TIMEOUT).catch(async (error) => {
    throw new Error(error.message + (await namespace.kubectl('get', filename, '--output=yaml')));
  });

  const expected = deployments[file];
  expect(await namespace.get('deployment', expected.metadata.name)).toMatchObject(expected);
});
