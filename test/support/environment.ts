import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const inCheckout = (path: string) => join(fileURLToPath(new URL('../..', import.meta.url)), path);

const { version } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));

/** Where pods and the API server reach a server that a test has started. */
export const NODE_ADDRESS = '10.244.0.1';

/** Serves the charts in test/fixtures/charts. */
export const FIXTURE_REPO = `http://${NODE_ADDRESS}:8879`;

export const IMAGES = {
  job: `localhost/helm-controller-job:${version}`,
  jobWithHelm3: 'localhost/helm-controller-job:helm3',
  plainHelm3: 'localhost/helm:3.19.0',
  plainHelm4: 'localhost/helm:4.2.0',
  pause: 'localhost/pause:1',
  missing: 'localhost/missing:1',
};
