import { afterAll, expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { doMainJob } from '../support/main-job.js';
import { Namespace, unique } from '../support/namespace.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';

// These go through the controller that `kubectl apply -f deploy/` installed.
const namespace = new Namespace('default');
const names = [];

function newName() {
  names.push(unique('e2e'));
  return names.at(-1);
}

afterAll(async () => {
  namespace.stopWatching();
  if (names.length > 0) await namespace.kubectl('delete', 'helmchart', ...names, '--ignore-not-found', KUBECTL_TIMEOUT);
});

test.concurrent.each([
  ['the default image', undefined],
  ['the job image built with Helm 3', IMAGES.jobWithHelm3],
])('%s installs, upgrades and uninstalls a chart, and reports what it deployed', async (_, jobImage) => {
  const status = await doMainJob(namespace, newName(), { jobImage });

  expect(status.release).toMatchObject({ revision: 2, chartVersion: '0.1.0', appVersion: '1.0.0' });
});

test.concurrent.each([
  ['Helm 3', IMAGES.plainHelm3],
  ['Helm 4', IMAGES.plainHelm4],
])('an image that holds only %s does the same, and status says that it has no runner', async (_, jobImage) => {
  const status = await doMainJob(namespace, newName(), { jobImage });

  expect(status.message).toContain('has no runner');
  expect(status.release).not.toHaveProperty('revision');
});
