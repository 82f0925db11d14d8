import { once } from 'node:events';
import { createServer } from 'node:http';
import { IMAGES } from './environment.js';
import { listen } from './server.js';
import { patiently } from './wait.js';

/** Holds Helm inside the hook of the `gated` fixture until the test opens the gate, which then stays open. */
export async function startGate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  const server = createServer((_, response) => void opened.then(() => response.end()));
  const reached = once(server, 'request');
  const url = `http://${await listen(server)}`;

  return {
    spec: { chart: 'gated', valuesContent: JSON.stringify({ gate: { url, image: IMAGES.job } }) },
    reached: () => patiently(reached, () => 'a hook to reach the gate'),
    open,
  };
}
