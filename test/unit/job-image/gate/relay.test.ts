import { once } from 'node:events';
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { openRelay, type Relay, type Reply } from '../../../../job-image/src/gate/relay.js';
import type { Call } from '../../../../job-image/src/io/endpoint.js';

let relay: Relay;
afterEach(() => relay.close());

/** Returns the calls that reach the handler. */
async function answering(body: Reply['body']): Promise<Call[]> {
  const calls: Call[] = [];
  relay = await openRelay(async (call) => (calls.push(call), { code: 201, headers: {}, body }));
  return calls;
}

function ask(url: string, options: RequestOptions = {}, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) =>
    request(url, { agent: false, ...options }, resolve)
      .on('error', reject)
      .end(body),
  );
}

test('a request without the secret path is refused, and reaches nothing', async () => {
  const calls = await answering('ok');
  const { origin } = new URL(relay.url);
  const urls = [origin, `${origin}/api/v1/secrets`, `${origin}/${'0'.repeat(32)}/api`, `${relay.url.slice(0, -1)}/api`];

  for (const url of urls) expect((await ask(url)).resume().statusCode).toBe(404);
  expect(calls).toEqual([]);
});

test('a request is passed on without the secret, and without the headers that say who it is from', async () => {
  const calls = await answering('ok');
  const headers = { accept: 'application/json', authorization: 'Bearer a', 'impersonate-user': 'b' };
  const response = await ask(`${relay.url}/api?a=b`, { method: 'POST', headers }, 'sent');

  expect([response.statusCode, await text(response)]).toEqual([201, 'ok']);
  expect(calls.map(({ method, path, headers, body }) => [method, path, headers, String(body)])).toEqual([
    ['POST', '/api?a=b', { accept: 'application/json' }, 'sent'],
  ]);
});

test('a response is streamed: its headers and each chunk arrive before the next is produced', async () => {
  const stream = new PassThrough();
  await answering(stream);
  const chunks = (await ask(`${relay.url}/watch`)).setEncoding('utf8')[Symbol.asyncIterator]();

  stream.write('first');
  expect((await chunks.next()).value).toBe('first');
  stream.end('last');
  expect((await chunks.next()).value).toBe('last');
  expect((await chunks.next()).done).toBe(true);
});

test('closing ends an open stream on both sides', async () => {
  const stream = new PassThrough();
  const calls = await answering(stream);
  const response = await ask(`${relay.url}/watch`);

  await Promise.all([expect(text(response)).rejects.toThrow('aborted'), once(stream, 'close'), relay.close()]);
  expect(calls[0].signal.aborted).toBe(true);
});

test('a stream that breaks does not pass for one that has ended', async () => {
  const stream = new PassThrough();
  await answering(stream);
  const response = await ask(`${relay.url}/watch`);

  stream.destroy(new Error('reset'));
  await expect(text(response)).rejects.toThrow('aborted');
});
