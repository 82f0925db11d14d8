import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { NODE_ADDRESS } from './environment.js';

/** Serves on a free port that pods can reach, and returns `host:port`. The server never keeps jest from exiting. */
export async function listen(server: Server) {
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, NODE_ADDRESS).unref(), 'listening');
  return `${NODE_ADDRESS}:${(server.address() as AddressInfo).port}`;
}
