/** Releases to a local registry, and installs from nothing but what that has published. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { kubectl, run } from '../support/command.js';
import { freePort, startDaemon } from '../support/daemon.js';
import { restoreDeploy } from '../support/documented.js';
import { inCheckout } from '../support/environment.js';
import { doMainJob } from '../support/main-job.js';
import { useNamespace } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { listen } from '../support/server.js';
import { eventually, KUBECTL_TIMEOUT } from '../support/wait.js';

const { version } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));
const work = scratchDirectory();
const published = join(work, 'published');
const registry = `localhost:${await freePort()}`;
const PATH = `PATH=${work}/bin:${work}/plugin/node_modules/.bin:${process.env.PATH}`;
const OUTSIDE = inCheckout('test/cluster/outside');
const apps = { manifest: useNamespace('from-manifest'), chart: useNamespace('from-chart') };

/** In a folder with no checkout. */
const away = (...command: string[]) => run('env', [PATH, ...command], { cwd: published });
/** A build downloads packages, and buildah leaves mounts behind. */
const building = (...command: string[]) => run(OUTSIDE, ['unshare', '--mount', ...command], { cwd: inCheckout('.') });
const bases = ['node', 'helm', 'sops', 'kustomize', 'cosign', 'git'].map(
  (kind) => `--build-arg=${kind.toUpperCase()}_IMAGE=${registry}/bases/${kind}:1`,
);
const release = () =>
  building('env', PATH, 'npm', 'run', 'release', '--', `${registry}/team`, '--plain-http', ...bases);
const file = (name: string) => readFileSync(join(published, name), 'utf8');

beforeAll(async () => {
  // One registry's storage, served both on the cluster's network and on the machine's.
  const config = {
    version: 0.1,
    storage: { filesystem: { rootdirectory: join(work, 'registry') } },
    http: { addr: registry },
  };
  writeFileSync(join(work, 'registry.json'), JSON.stringify(config));
  const isUp = () =>
    once(
      connect(Number(registry.split(':')[1]), 'localhost')
        .end()
        .resume(),
      'connect',
    );
  await startDaemon('docker-registry', ['serve', 'registry.json'], work, isUp);
  await startDaemon(OUTSIDE, ['docker-registry', 'serve', 'registry.json'], work, () =>
    run(OUTSIDE, ['busybox', 'wget', '-qO-', `http://${registry}/v2/`]),
  );

  await building(inCheckout('test/long/release-bases'), registry, work);
  await release();
  cpSync(inCheckout('release'), published, { recursive: true });
  await run(OUTSIDE, [
    'npm',
    'install',
    `--prefix=${work}/plugin`,
    '--offline',
    join(published, `helm-controller-${version}.tgz`),
  ]);

  // The cluster must have no other controller, and no CRD.
  await kubectl(['delete', `--filename=${inCheckout('crds')}`]);
  await kubectl(['delete', '--ignore-not-found', `--filename=${inCheckout('deploy')}`]);
});
cleanUp(restoreDeploy);

async function expectToWork(app) {
  await kubectl(['rollout', 'status', '--namespace=helm-system', 'deployment/helm-controller', KUBECTL_TIMEOUT]);
  await away('kubectl', 'helmchart', 'enable', app.name);
  await doMainJob(app, 'hello');
  expect(app.jobs.seen[0].spec.template.spec.containers[0].image).toContain(
    `${registry}/team/helm-controller-job:${version}@sha256:`,
  );
  expect(await eventually(() => away('kubectl', 'helmchart', 'doctor'))).toContain('watches every namespace');
  const asRunner = '--as=system:serviceaccount:default:helm-runner';
  await expect(kubectl(['get', 'secrets', '--namespace=kube-system', asRunner])).rejects.toThrow('Forbidden');
  app.stopWatching();
}

test('the files match their checksums, and the SBOMs list what is in the images and the bundles', async () => {
  expect((await away('sha256sum', '--check', 'SHA256SUMS')).trim().split('\n')).toHaveLength(
    readdirSync(published).length - 1,
  );
  const namesIn = (sbom) => JSON.parse(file(sbom)).components.map(({ name }) => name);
  expect(namesIn('bundled.cdx.json')).toEqual(expect.arrayContaining(['@kubernetes/client-node', 'js-yaml']));
  expect(namesIn('helm-controller-job-amd64.cdx.json')).toContain('k8s.io/client-go');
  expect(readFileSync(join(work, 'plugin/node_modules/helm-controller/dist/NOTICES.txt'), 'utf8')).toMatch(
    /^handlebars .*\(MIT\)/m,
  );
});

test('a second run publishes nothing new', async () => {
  expect((await release()).match(/exists, and is kept/g)).toHaveLength(3);
  for (const name of ['references.txt', 'install.yaml'])
    expect(readFileSync(inCheckout(`release/${name}`), 'utf8')).toBe(file(name));
});

test.each([
  [401, 'UNAUTHORIZED', 'absent'],
  [500, 'UNKNOWN', 'an error'],
])(
  "a registry's %i for a tag, as Quay answers %s for a new repository, counts as %s",
  async (status, code, meaning) => {
    const host = await listen(
      createServer(({ url }, response) =>
        url === '/v2/' ? response.end() : response.writeHead(status).end(JSON.stringify({ errors: [{ code }] })),
      ),
    );
    const script = `import { Tools } from './scripts/release/tools.ts';
    console.log(new Tools({ plainHttp: true, buildArgs: [] }).digestOf('${host}/team/new:1') ?? 'absent');`;
    const asking = run('unshare', ['--mount', 'env', PATH, 'node_modules/.bin/tsx', '--eval', script], {
      cwd: inCheckout('.'),
    });

    expect((await asking.catch(({ message }) => message.includes('cannot be asked') && 'an error')).trim()).toBe(
      meaning,
    );
  },
);

test('a run from other source is refused, and leaves the files as they were', async () => {
  const added = inCheckout('src/added-by-a-test.txt');
  writeFileSync(added, '');
  await expect(release().finally(() => rmSync(added))).rejects.toThrow('Raise the version');
  expect(readFileSync(inCheckout('release/install.yaml'), 'utf8')).toBe(file('install.yaml'));
});

test.each([
  [0, ['app/helm-controller.mjs', '--version'], version],
  [1, ['app/runner.cjs'], "from another release than this image's runner"],
])('the arm64 build of image %i starts under qemu', async (line, args, output) => {
  const root = join(work, `arm64-${line}`);
  mkdirSync(root);
  await away(
    'sh',
    '-c',
    `crane export --platform=linux/arm64 ${file('references.txt').split('\n')[line]} - | tar -xC ${root}`,
  );
  const node = ['-L', root, 'usr/bin/node'];
  const qemu = (...more: string[]) =>
    execFileSync('sh', ['-c', '"$@" 2>&1 || true', '-', `${work}/bin/qemu-aarch64-static`, ...node, ...more], {
      cwd: root,
      encoding: 'utf8',
      env: { HELM_CONTROLLER_REQUEST: '{"action":"Unknown"}' },
    });

  expect(qemu('--print', 'process.arch')).toBe('arm64\n');
  expect(qemu(...args)).toContain(output);
  if (line === 1) expect(readFileSync(join(root, 'usr/local/bin/helm'), 'utf8')).toContain('for arm64');
});

test('install.yaml installs a controller that deploys in any namespace once that is enabled', async () => {
  await expect(away('kubectl', 'helmchart', 'doctor')).rejects.toThrow('failed (1)');
  await away('kubectl', 'apply', '--filename=install.yaml');
  await expectToWork(apps.manifest);
});

test("doctor finds k3s's kind, an old CRD, another version and a controller that is down", async () => {
  const doctor = () => away('sh', '-c', 'kubectl helmchart doctor; echo "exit $?"');
  const schema = { openAPIV3Schema: { type: 'object' } };
  const input = JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'helmcharts.helm.cattle.io' },
    spec: {
      group: 'helm.cattle.io',
      names: { kind: 'HelmChart', plural: 'helmcharts' },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
  const deployment = ['--namespace=helm-system', 'deployment/helm-controller'];
  await kubectl(['create', '--filename=-'], { input });
  await kubectl(['label', '--overwrite', ...deployment, 'app.kubernetes.io/version=0.0.1']);
  expect(await doctor()).toMatch(/^note +k3s has .*^note .* has version 0\.0\.1.*^exit 0/ms);
  await kubectl(['delete', '--filename=-'], { input });

  const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/driftIgnore';
  const patch = JSON.stringify([{ op: 'remove', path }]);
  await kubectl(['patch', 'crd/helmcharts.helm.kubedex.com', '--type=json', `--patch=${patch}`]);
  await kubectl(['scale', ...deployment, '--replicas=0']);
  await eventually(async () =>
    expect(await doctor()).toMatch(/^problem .* lacks spec.driftIgnore.*^problem .* no ready replica.*^exit 1/ms),
  );
  await away('kubectl', 'delete', '--filename=install.yaml');
});

test('the chart in the registry does the same as install.yaml', async () => {
  const chart = [
    `oci://${registry}/team/charts/helm-controller`,
    '--plain-http',
    '--namespace=helm-system',
    '--create-namespace',
  ];
  await away('helm', 'upgrade', '--install', 'helm-controller', ...chart, '--set=watchAllNamespaces=true');
  await expectToWork(apps.chart);
  await away('helm', 'uninstall', 'helm-controller', '--namespace=helm-system');
  await kubectl(['delete', 'namespace', 'helm-system']);
});
