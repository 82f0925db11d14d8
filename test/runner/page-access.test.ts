/** Who may use the page, and what it says when it has no cluster or no server. */
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { expectAccessible, kubeconfigWith, startPage, useBrowser } from '../support/page.js';
import { useNamespace } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { eventually } from '../support/wait.js';

const namespace = useNamespace('page-access');
const open = useBrowser();

async function answerTo(origin: string, path: string, headers: Record<string, string>, method = 'GET') {
  const [answer] = await once(request(origin + path, { method, headers }).end(), 'response');
  answer.destroy();
  return answer;
}

/** A relay to the API server that a test can cut. */
async function cableTo(server: string) {
  const { hostname, port } = new URL(server);
  const cable = { isCut: false, sockets: [] as Socket[] };
  const relay = createServer((socket) => {
    if (cable.isCut) return void socket.destroy();
    const upstream = connect(Number(port), hostname);
    for (const each of [socket, upstream]) cable.sockets.push(each.on('error', () => undefined));
    socket.pipe(upstream).pipe(socket);
  }).listen(0, hostname);
  await once(relay, 'listening');
  const cut = (isCut = true) => {
    cable.isCut = isCut;
    for (const socket of cable.sockets.splice(0)) socket.destroy();
  };
  cleanUp(() => (cut(), relay.close()));
  return { url: `https://${hostname}:${(relay.address() as AddressInfo).port}`, cut };
}

test('the server wants its token, its host and its origin', async () => {
  const { origin, token } = await startPage(['--no-open', '-n', namespace.name]);
  const authorization = `Bearer ${token}`;
  const codeOf = async (...args: [string, Record<string, string>, string?]) =>
    (await answerTo(origin, ...args)).statusCode;
  const chart = `/api/charts/${namespace.name}/web`;

  expect(new URL(origin).hostname).toBe('127.0.0.1');
  expect(await codeOf('/api/activity', { authorization, origin })).toBe(200);
  for (const [path, method] of [['/api/feed'], ['/api/activity'], [chart], [chart, 'POST'], ['/api/session', 'POST']]) {
    const codes = [
      await codeOf(path, {}, method),
      await codeOf(path, { authorization: `Bearer ${'x'.repeat(token.length)}` }, method),
      await codeOf(path, { authorization, host: `example.test:${new URL(origin).port}` }, method),
      await codeOf(path, { authorization, origin: 'http://127.0.0.1:1' }, method),
    ];
    expect([path, codes]).toEqual([path, [401, 401, 403, 403]]);
  }
  expect(await codeOf('/api/charts/a%2F..%2Fb/web', { authorization })).toBe(400);
  const { headers } = await answerTo(origin, '/approvals', {});
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  await expect(startPage(['--no-open', '--port', new URL(origin).port])).rejects.toThrow('is in use');
});

test('the address that it opens works in that browser, and in no other', async () => {
  const bin = scratchDirectory();
  writeFileSync(join(bin, 'xdg-open'), `#!/bin/sh\nprintf %s "$1" > "$0.new" && mv "$0.new" "$0.address"\n`, {
    mode: 0o755,
  });
  const { token, origin } = await startPage(['-n', namespace.name], { env: { PATH: `${bin}:${process.env.PATH}` } });
  await eventually(async () => expect(existsSync(join(bin, 'xdg-open.address'))).toBe(true));
  const opened = readFileSync(join(bin, 'xdg-open.address'), 'utf8');
  expect(opened).not.toContain(token);

  const page = await open(opened);
  await page.shows('There are no HelmCharts yet');
  expect(page.url()).toBe(`${origin}/`);
  await expectAccessible(page);
  await page.goto(`${origin}/approvals`);
  await page.shows('No plan is waiting');
  await (await open(opened)).shows('This browser is not signed in');
});

test('clusters stand side by side, and the page says so and recovers when it loses one or its server', async () => {
  const cable = await cableTo((await kubeconfigWith({ any: {} })).server);
  const { file } = await kubeconfigWith({ staging: {}, 'arn:example/production': { server: cable.url } });
  const contexts = ['--context', 'staging', '--context', 'arn:example/production'];
  const server = await startPage(['--no-open', '--kubeconfig', file, '-n', namespace.name, ...contexts]);
  await namespace.applyChart('early');
  const page = await open(server.address);
  const inProduction = (name: string) => page.getByRole('link', { name: `/${name} in arn:example/production` });
  await inProduction('early').waitFor();
  await expectAccessible(page);

  cable.cut();
  await page.shows('The HelmCharts of arn:example/production cannot be read');
  await namespace.applyChart('late');
  await page.shows('Absent');
  cable.cut(false);
  await inProduction('late').click();
  await page.shows('The controller has yet to take up');
  expect(await page.getByRole('alert').count()).toBe(0);

  await page.goBack();
  await page.route('**/api/feed', (route) => route.abort());
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
  await page.shows('The connection is lost');
  await namespace.kubectl('delete', 'helmchart', 'early');
  await page.unroute('**/api/feed');
  await inProduction('early').waitFor({ state: 'detached' });
  expect([await page.getByRole('alert').count(), page.faults]).toEqual([0, []]);
});
