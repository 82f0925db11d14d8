/** What Flux has in a cluster. Its controllers are not run. */
import { symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { cleanUp } from './cleanup.js';
import { kubectl, run } from './command.js';
import { inCheckout } from './environment.js';
import type { Namespace } from './namespace.js';
import { scratchDirectory } from './scratch.js';

/** Its real CRDs, for the kinds that a release needs. The program has them built in. */
export async function installFluxCrds() {
  const manifests = await run('flux', ['install', '--export', '--components=source-controller,helm-controller']);
  const items = parseAllDocuments(manifests)
    .map((document) => document.toJS())
    .filter((object) => /^helm(releases|repositories)\./.test(object?.metadata.name));
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await kubectl(['apply', '--server-side', '--filename=-'], { input });
  cleanUp(() => kubectl(['delete', '--filename=-', '--ignore-not-found'], { input }));
  await kubectl(['wait', '--for=condition=Established', '--filename=-'], { input });
}

/**
 * Installs the `hello` fixture as Flux would. Helm names its field manager after its own file, and Flux labels each
 * object in a post-renderer. Up to version 2.7, Flux had Helm 3.
 */
export async function installAsFlux(namespace: Namespace, name: string, release: string, values: object, helm: string) {
  const folder = scratchDirectory();
  const pairs = { 'helm.toolkit.fluxcd.io/name': name, 'helm.toolkit.fluxcd.io/namespace': namespace.name };
  const plugin = {
    apiVersion: 'v1',
    name: 'labels',
    version: '1.0.0',
    type: 'postrenderer/v1',
    runtime: 'subprocess',
    runtimeConfig: { platformCommand: [{ command: join(folder, 'render') }] },
  };
  await writeFile(join(folder, 'plugin.yaml'), JSON.stringify(plugin));
  await writeFile(join(folder, 'kustomization.yaml'), JSON.stringify({ resources: ['all.yaml'], labels: [{ pairs }] }));
  await writeFile(join(folder, 'render'), '#!/bin/sh\ncd "${0%/*}" && cat >all.yaml && kustomize build\n', {
    mode: 0o755,
  });
  const [bin, plugins] = [scratchDirectory(), scratchDirectory()];
  await symlink(folder, join(plugins, 'labels'));
  await symlink((await run('sh', ['-c', `command -v ${helm}`])).trim(), join(bin, 'helm-controller'));

  const renderer = helm === 'helm' ? ['--post-renderer=labels'] : [`--post-renderer=${folder}/render`];
  const args = [
    'install',
    release,
    inCheckout('test/fixtures/charts/hello'),
    `--namespace=${namespace.name}`,
    '--wait',
  ];
  const env = helm === 'helm' ? [`HELM_PLUGINS=${plugins}`] : [];
  await run('env', [...env, join(bin, 'helm-controller'), ...args, ...renderer, '--values=-'], {
    input: JSON.stringify(values),
  });
}
