// Usage: relay.js FROM TO
// Passes each connection on. Either end is a port of the loopback interface, or the path of a socket.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [from, to] = process.argv
  .slice(2)
  .map((end) => (/^\d+$/.test(end) ? { host: '127.0.0.1', port: Number(end) } : { path: end }));
createServer((socket) => pipeline(socket, connect(to), socket, () => undefined)).listen(from);
