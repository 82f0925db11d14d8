/** The preset in examples/renovate/, under real Renovate. These tests need no cluster. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { run } from '../../support/command.js';
import { inCheckout } from '../../support/environment.js';
import { scratchDirectory } from '../../support/scratch.js';
import { installRenovate, PRESET, renovate, writeUpdates } from './renovate.js';
import { digestOf, serveSources } from './sources.js';

const chart = (spec: string, apiVersion = 'helm.kubedex.com/v1'): string =>
  `# It started at 1.0.0.\napiVersion: ${apiVersion}\nkind: HelmChart\nmetadata: { name: a }\nspec:\n  ${spec.replaceAll('; ', '\n  ')}\n`;

const WEB = 'chart: web; repo: http://HOST';
const OCI = 'chart: oci://HOST/charts/web';
const GIT = 'git:;   url: http://HOST/charts.git;   ref:';

/** NEXT stands for what Renovate should change from 1.0.0 to 1.1.0, and DIGEST for that version's digest. */
const FILES: Record<string, string[]> = {
  repository: [chart(`${WEB}; version: NEXT # A comment`)],
  'two-at-one-version': [chart(`${WEB}; version: NEXT`), chart('version: "NEXT"; chart: db; repo: http://HOST/')],
  'second-of-two': [
    chart('chart: held; repo: http://HOST; version: 1.0.0'),
    chart(`values: { a: 1.0.0 }; ${WEB}; version: NEXT`),
  ],
  'first-of-two': [chart(`${WEB}; version: NEXT`), chart('chart: held; repo: http://HOST; version: 1.0.0')],
  'oci-repo': [chart('chart: web; repo: oci://HOST/charts/; version: NEXT')],
  'oci-chart': [chart(`${OCI}; version: NEXT`)],
  'patch-with-nulls': [chart(`${OCI}; version: NEXT; git: null`), chart(`${WEB}; version: NEXT; chartContent: null`)],
  'oci-range': [chart(`${OCI}; version: ~NEXT`)],
  'oci-tag-in-chart': [chart(`${OCI}:NEXT`)],
  'oci-digests': [
    chart(`${OCI}; version: NEXT@DIGEST`),
    chart('chart: web; repo: oci://HOST/charts; version: NEXT@DIGEST'),
  ],
  'oci-digest-in-chart': [chart(`${OCI}:NEXT@DIGEST`)],
  'oci-digest-above-version': [chart(`${OCI}@DIGEST; version: NEXT`)],
  'git-tags': [chart(`${GIT} vNEXT`), chart(`${GIT} refs/tags/web-NEXT`), chart(`${GIT} ~NEXT`)],
  'git-others': [chart(`${GIT} main`), chart(`${GIT} refs/heads/v1.0.0`), chart(`${GIT} 1${'a'.repeat(39)}`)],
  'no-version': [chart(WEB), chart(OCI), chart('chart: http://HOST/web-1.0.0.tgz')],
  k3s: [chart(`${WEB}; version: 1.0.0`, 'helm.cattle.io/v1')],
  image: [chart(`${WEB}; values:;   image:;     repository: HOST/images/web;     tag: NEXT`)],
};

const folder = scratchDirectory();
let sources: Awaited<ReturnType<typeof serveSources>>;

function textAt(name: string, version: string): string {
  const text = FILES[name].join('---\n').replaceAll('HOST', sources.host);
  return text.replaceAll('NEXT', version).replaceAll('DIGEST', digestOf(version));
}

beforeAll(async () => {
  await installRenovate();
  sources = await serveSources();
  for (const name of Object.keys(FILES)) writeFileSync(join(folder, `${name}.yaml`), textAt(name, '1.0.0'));
  const [, forImages] = /## Renovate\n.*?```json\n(.*?)```/s.exec(readFileSync(inCheckout('docs/gitops.md'), 'utf8'));
  writeFileSync(join(folder, 'renovate.json'), JSON.stringify({ ...PRESET, ...JSON.parse(forImages) }));
  const config = { hostRules: [{ matchHost: '127.0.0.1', insecureRegistry: true }] };
  await writeUpdates(folder, await renovate(folder, 'lookup', config, `http://${sources.host}`));
}, 900_000);

test.each(Object.keys(FILES))('Renovate changes the right lines of %s.yaml, and no others', (name) =>
  expect(readFileSync(join(folder, `${name}.yaml`), 'utf8')).toBe(textAt(name, '1.1.0')),
);

test('Renovate asks no other host', () => expect(sources.refused).toEqual([]));

test('the npm package has the preset and the Kustomize component', async () => {
  const packed = await run('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: inCheckout('.') });
  const paths: string[] = JSON.parse(packed)[0].files.map(({ path }: { path: string }) => path);
  expect(paths.filter((path) => path.startsWith('examples/')).sort()).toEqual([
    'examples/kustomize/references/kustomization.yaml',
    'examples/kustomize/references/name-references.yaml',
    'examples/renovate/renovate.json',
  ]);
}, 120_000);
