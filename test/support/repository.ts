import { cp, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { sendFile } from './chart-server.js';
import { run } from './command.js';
import { inCheckout } from './environment.js';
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
      const source = scratchDirectory();
      await cp(inCheckout('test/fixtures/charts/echo'), source, { recursive: true });
      if (defaults) await writeFile(join(source, 'values.yaml'), JSON.stringify(defaults));
      await run('helm', ['package', source, `--version=${version}`, `--destination=${directory}`]);
      await run('helm', ['repo', 'index', directory]);
    },
  };
}
