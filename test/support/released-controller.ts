import { run } from './command.js';
import { Controller } from './controller.js';
import { FIXTURE_REPO } from './environment.js';
import type { Namespace } from './namespace.js';
import type { Released } from './released.js';

/** An image's name, as the controller's chart takes it. */
function imageValue(image: string) {
  const [repository, tag] = image.split(':');
  return { repository, tag };
}

/**
 * Installs a released controller from its own chart, and returns once it leads. The release is the one that
 * `Controller` manages, so `install` upgrades it to the working tree.
 */
export async function installReleasedController(namespace: Namespace, { images, inTree }: Released, values: object) {
  const input = JSON.stringify({
    crds: { install: false },
    stableRepoURL: FIXTURE_REPO,
    image: imageValue(images.controller),
    jobImage: imageValue(images.job),
    ...values,
  });
  const chart = inTree('charts/helm-controller');
  await run('helm', ['install', 'helm-controller', chart, `--namespace=${namespace.name}`, '--values=-'], { input });
  await new Controller(namespace, values).pod();
}
