import { createServer } from 'node:http';
import { writeIndex } from './archive.js';
import { addEcho, sendFile } from './chart-server.js';
import { scratchDirectory } from './scratch.js';
import { listen } from './server.js';

/** An empty chart repository of the test's own, which it can publish to and take down. */
export async function startRepository() {
  const directory = scratchDirectory();
  let available = true;
  const server = createServer((request, response) => {
    if (!available) return void response.writeHead(503).end();
    sendFile(directory, request, response);
  });

  return {
    url: `http://${await listen(server)}`,
    goDown: () => (available = false),
    comeBack: () => (available = true),

    /** Publishes the `echo` fixture as this version, with other default values if they are given. */
    async publish(version: string, defaults?: object) {
      await addEcho(directory, version, defaults);
      writeIndex(directory);
    },
  };
}
