import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { applySecret } from '../support/access.js';
import { CHECKED, edit } from '../support/attempts.js';
import { freePort, startDaemon } from '../support/daemon.js';
import { NODE_ADDRESS } from '../support/environment.js';
import { total } from '../support/metrics.js';
import { APPROVE } from '../support/plans.js';
import { scratchDirectory } from '../support/scratch.js';
import { listen } from '../support/server.js';
import { deployment, holding, refused } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const KEY = `whsec_${btoa('a key that only the two sides know')}`;
const PASSWORD = 'never-to-be-told';
const receiver = (name: string, format: string, more = {}) => ({ name, format, secretName: name, ...more });
const { namespace, controller } = useRunner('notify', {
  minInterval: 1,
  notificationDelay: 1,
  notifications: [
    receiver('silent', 'slack'),
    receiver('dead', 'slack'),
    receiver('signed', 'json', { cluster: 'test' }),
    receiver('chat', 'slack', { events: ['failed'] }),
    receiver('others', 'slack', { selector: 'team=other' }),
    receiver('alerts', 'alertmanager'),
  ],
});

const received: { path: string; headers; body: string }[] = [];
const bodiesAt = (path: string) => received.filter((each) => each.path === `/${path}`);
const told = (name: string) =>
  bodiesAt('signed')
    .map(({ body, headers }) => new Webhook(KEY).verify(body, headers) as { type: string; data })
    .filter(({ data }) => data.name === name)
    .map(({ type }) => type.replace('helmchart.', ''));
const tells = (name: string, ...events: string[]) => eventually(async () => expect(told(name)).toEqual(events));
let alertmanager: string;

async function firing(chart: string) {
  const alerts = await (await fetch(`${alertmanager}/api/v2/alerts?filter=chart="${chart}"`)).json();
  return alerts.map(({ labels }) => labels.alertname).filter((name) => name !== 'HelmChartDeployed');
}

beforeAll(async () => {
  const host = await listen(
    createServer(async (request, response) => {
      received.push({ path: request.url, headers: request.headers, body: await text(request) });
      if (request.url !== '/silent') response.writeHead(request.url.startsWith('/dead') ? 404 : 200).end();
    }),
  );
  const [folder, address] = [scratchDirectory(), `${NODE_ADDRESS}:${await freePort()}`];
  alertmanager = `http://${address}`;
  writeFileSync(
    join(folder, 'config.yaml'),
    JSON.stringify({ route: { receiver: 'none' }, receivers: [{ name: 'none' }] }),
  );
  const flags = [
    '--config.file=config.yaml',
    '--storage.path=.',
    '--cluster.listen-address=',
    `--web.listen-address=${address}`,
  ];
  // Debian's build reads its templates from /usr/share, and the package is only unpacked.
  const script =
    'mount --bind "$(dirname "$(realpath "$(command -v alertmanager)")")/../share" /usr/share && exec alertmanager "$@"';
  await startDaemon('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', ...flags], folder, () =>
    firing('any'),
  );

  for (const name of ['silent', 'signed', 'chat', 'others'])
    await applySecret(namespace, name, { url: `http://${host}/${name}\n`, signingKey: KEY });
  await applySecret(namespace, 'dead', { url: `http://${host}/dead/${PASSWORD}` });
  await applySecret(namespace, 'alerts', { url: `${alertmanager}/api/v2/alerts` });
});

test('a failure is one message through its retries and a restart, and so is its end', async () => {
  await applySecret(namespace, 'values', {
    'values.yaml': JSON.stringify({ objects: [refused(PASSWORD)] }),
    other: PASSWORD,
  });
  const valuesFrom = [{ kind: 'Secret', name: 'values' }];
  const chart = await namespace.applyChart('failing', { chart: 'verbatim', valuesFrom });
  await chart.until('fail twice', ({ failures }) => failures > 1);
  await eventually(async () => expect(await firing('failing')).toEqual(['HelmChartFailed']));
  await eventually(async () => {
    const metrics = await controller.metrics();
    expect(
      ['silent', 'dead'].map((name) => total(metrics, 'notifications_total', { receiver: name, result: 'failed' })),
    ).toEqual([1, 1]);
  });
  expect(await controller.logs()).not.toContain(PASSWORD);

  await controller.restart();
  await chart.apply({ valuesFrom: undefined, ...holding() });
  await tells('failing', 'failed', 'recovered');
  await eventually(async () => expect(await firing('failing')).toEqual([]));
  expect(bodiesAt('chat').map(({ body }) => JSON.parse(body).text)).toEqual([
    `HelmChart ${namespace.name}/failing has failed`,
  ]);
  expect(bodiesAt('others')).toEqual([]);
  expect(received.map(({ body }) => body).join()).not.toContain(PASSWORD);
});

test('a plan, ill health and drift are each told once', async () => {
  const chart = await namespace.installChart('busy', { ...holding(deployment('busy')), ...CHECKED });
  await namespace.kubectl('delete', 'deployment', 'busy');
  await tells('busy', 'deployed', 'unhealthy');
  await eventually(async () => expect(await firing('busy')).toEqual(['HelmChartUnhealthy']));

  const { plan } = await edit(chart, { approval: 'Manual', driftPolicy: 'Correct', set: { any: 1 } });
  await chart.annotate(APPROVE, plan.id);
  const sofar = ['deployed', 'unhealthy', 'awaitingApproval', 'deployed', 'recovered'];
  await eventually(async () =>
    expect(told('busy').filter((each) => each !== 'deployed')).toEqual(sofar.filter((each) => each !== 'deployed')),
  );
  await chart.ready();
  await eventually(async () => expect(await firing('busy')).toEqual([]));

  await namespace.patch('deployment/busy', {
    spec: { template: { metadata: { labels: { app: 'busy' } }, spec: { terminationGracePeriodSeconds: 9 } } },
  });
  await eventually(async () => expect(told('busy').filter((each) => each === 'drifted')).toHaveLength(1));
});

test('a restore that changes nothing is no deployment', async () => {
  const lost = await namespace.installChart('restored', { deletionPolicy: 'Orphan' });
  await lost.delete();
  const chart = await namespace.installChart('restored', lost.spec);

  // A receiver's messages keep their order, so this one would come after the restore's.
  await chart.apply({ windows: [{ start: 'never', duration: '1h' }] });
  await tells('restored', 'deployed', 'failed');
});
