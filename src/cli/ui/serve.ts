/** The server behind `kubectl helmchart ui`. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import open from 'open';
import type { ConnectionOptions } from '../connection.js';
import { Access, CONTENT_POLICY } from './access.js';
import { ChartFeed } from './feed.js';
import { apiRoutes } from './routes.js';

const HOST = '127.0.0.1';
const ASSETS = { '/app.js': 'text/javascript', '/app.css': 'text/css', '/icon.svg': 'image/svg+xml' };

export interface ServedPage {
  /** It has the token in it. */
  address: string;
  openBrowser: () => Promise<void>;
}

export async function servePage(options: ConnectionOptions & { port?: number }): Promise<ServedPage> {
  const contexts = options.context ? [...new Set(options.context)].map((each) => [each]) : [undefined];
  const feeds = contexts.map((context) => new ChartFeed({ ...options, context }));
  const access = new Access();

  const app = new Hono().use(CONTENT_POLICY, access.ownOriginOnly);
  app.post('/api/session', access.redeemTicket);
  app.use('/api/*', access.tokenRequired).route('/api', apiRoutes(feeds));
  // The build puts these beside this bundle.
  const read = (path: string): Promise<string> => readFile(new URL(`.${path}`, import.meta.url), 'utf8');
  for (const [path, type] of Object.entries(ASSETS))
    app.get(path, async (context) => context.body(await read(path), 200, { 'Content-Type': `${type}; charset=utf-8` }));
  app.get('*', async (context) => context.html(await read('/index.html')));

  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }).listen(
    options.port ?? 0,
    HOST,
  );
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new Error(`port ${options.port} is in use: choose another, or leave out --port`)
      : error;
  });
  const { port } = server.address() as AddressInfo;
  access.port = port;
  for (const feed of feeds) void feed.start();

  const origin = `http://${HOST}:${port}`;
  return {
    address: `${origin}/#token=${access.token}`,
    // A browser's command line is visible to every user of the machine, so it gets a ticket that works once.
    openBrowser: async () => void (await open(`${origin}/#ticket=${access.newTicket()}`)),
  };
}
