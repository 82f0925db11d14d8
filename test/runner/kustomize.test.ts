/** The component in examples/kustomize/, under real Kustomize. These tests need no cluster. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { documentsIn, readInput, type Input } from '../../src/cli/input/files.js';
import { lint } from '../../src/cli/manifests/lint.js';
import { offlineContext } from '../../src/cli/manifests/load.js';
import { Manifests } from '../../src/cli/manifests/manifests.js';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { scratchDirectory } from '../support/scratch.js';

const components = ['references'];
const generator = (name: string) => [{ name, literals: ['values.yaml={}'] }];
const object = (apiVersion: string, kind: string, name: string, spec?: object) => ({
  apiVersion,
  kind,
  metadata: { name },
  spec,
});
const chart = (name: string, spec: object) =>
  object('helm.kubedex.com/v1', 'HelmChart', name, { chart: 'oci://registry.example.com/web', ...spec });

function folderWith(kustomization: object, objects: object[], more: Record<string, string> = {}): string {
  const folder = scratchDirectory();
  cpSync(inCheckout('examples/kustomize/references'), join(folder, 'references'), { recursive: true });
  const files = {
    'kustomization.yaml': stringify({ resources: ['web.yaml'], ...kustomization }),
    'web.yaml': objects.map((each) => stringify(each)).join('---\n'),
    ...more,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const build = (folder: string) => run('kustomize', ['build', folder]);
const objectsIn = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const named = (text: string, kind: string) => objectsIn(text).find((each) => each.kind === kind);

function errorsIn(input: Input): string[] {
  const findings = lint(offlineContext(new Manifests(input, 'default')));
  return findings.filter(({ level }) => level === 'error').map(({ message }) => message);
}

async function errorsOfSourceAndOutput(folder: string): Promise<string[][]> {
  const output = { documents: documentsIn('built.yaml', await build(folder)), unread: [] };
  return [errorsIn(await readInput([folder])), errorsIn(output)];
}

test.each([
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
])('every reference follows a generated name under %s %s', async (program, command) => {
  const everyReference = (map: string, secret: string) => ({
    authSecret: { name: secret },
    dockerRegistrySecret: { name: secret },
    repoCAConfigMap: { name: map },
    verify: { provider: 'cosign', secretName: secret },
    decryption: { secretName: secret },
    valuesFrom: [
      { kind: 'ConfigMap', name: map },
      { kind: 'Secret', name: secret },
    ],
    valuesSecrets: [{ name: secret }, { name: 'elsewhere' }],
    job: {
      imagePullSecrets: [{ name: secret }],
      env: [
        { name: 'map', valueFrom: { configMapKeyRef: { name: map, key: 'a' } } },
        { name: 'secret', valueFrom: { secretKeyRef: { name: secret, key: 'a' } } },
      ],
    },
  });
  const folder = folderWith(
    { components, configMapGenerator: generator('map'), secretGenerator: generator('secret') },
    [
      chart('web', everyReference('map', 'secret')),
      object('helm.kubedex.com/v1', 'HelmChartConfig', 'web', { valuesSecrets: [{ name: 'secret' }] }),
    ],
  );
  const output = await run(program, [command, folder]);
  const [map, secret] = ['ConfigMap', 'Secret'].map((kind) => named(output, kind).metadata.name);
  expect(`${map} ${secret}`).toMatch(/^map-\w{10} secret-\w{10}$/);
  expect(named(output, 'HelmChart')).toEqual(chart('web', everyReference(map, secret)));
  expect(named(output, 'HelmChartConfig').spec.valuesSecrets).toEqual([{ name: secret }]);
});

test("an overlay's prefix reaches the account and the dependencies in the build, and no others", async () => {
  const dependsOn = [{ name: 'db' }, { name: 'db', namespace: 'other' }, { name: 'flux' }];
  const objects = [
    chart('web', { serviceAccountName: 'installer', dependsOn }),
    chart('db', {}),
    object('v1', 'ServiceAccount', 'installer'),
    object('source.toolkit.fluxcd.io/v1', 'HelmChart', 'flux', {}),
  ];
  const overlay = stringify({ resources: ['../base'], namePrefix: 'prod-', namespace: 'apps' });
  const folder = folderWith({}, [], {
    'base/kustomization.yaml': stringify({ resources: ['web.yaml'], components: ['../references'] }),
    'base/web.yaml': objects.map((each) => stringify(each)).join('---\n'),
    'prod/kustomization.yaml': overlay,
  });
  const web = objectsIn(await build(join(folder, 'prod'))).find(({ metadata }) => metadata.name === 'prod-web');
  expect(web.spec.serviceAccountName).toBe('prod-installer');
  expect(web.spec.dependsOn).toEqual([{ name: 'prod-db', namespace: 'apps' }, ...dependsOn.slice(1)]);
});

test.each(['helm.cattle.io/v1', 'source.toolkit.fluxcd.io/v1'])(
  'a HelmChart of %s is left alone',
  async (apiVersion) => {
    const foreign = object(apiVersion, 'HelmChart', 'web', { authSecret: { name: 'login' } });
    const output = await build(folderWith({ components, secretGenerator: generator('login') }, [foreign]));
    expect(named(output, 'HelmChart')).toEqual(foreign);
  },
);

test('the kustomization in the manual passes lint, and fails it without the component', async () => {
  const [, block = ''] =
    /## Kustomize\n.*?```yaml\n(.*?)```/s.exec(readFileSync(inCheckout('docs/gitops.md'), 'utf8')) ?? [];
  const web = chart('web', { valuesFrom: [{ kind: 'ConfigMap', name: 'web-values' }] });
  const [withIt, without] = [{}, { components: [] }].map((change) =>
    folderWith({ ...parse(block), ...change }, [web], { 'values.yaml': 'replicas: 2\n' }),
  );
  expect(await errorsOfSourceAndOutput(withIt)).toEqual([[], []]);
  expect(await errorsOfSourceAndOutput(without)).toEqual([
    [expect.stringContaining('no nameReference configuration')],
    [expect.stringMatching(/Kustomize has named it web-values-\w{10}\. Add /)],
  ]);
});

test('lint reports the Secret that gets the hash of a ConfigMap with its name', async () => {
  const valuesFrom = ['ConfigMap', 'Secret'].map((kind) => ({ kind, name: 'values' }));
  const generators = { configMapGenerator: generator('values'), secretGenerator: generator('values') };
  const errors = await errorsOfSourceAndOutput(
    folderWith({ components, ...generators }, [chart('web', { valuesFrom })]),
  );
  const error = expect.stringMatching(/^spec.valuesFrom\[1\].name: Secret .* the ConfigMap.* different names$/);
  expect(errors).toEqual([[error], [error]]);
});
