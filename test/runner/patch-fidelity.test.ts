/** A patch changes only what it names, with either Helm. */
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { run } from '../support/command.js';
import { BOTH_HELMS } from '../support/helms.js';
import { inline, packageChart } from '../support/own-chart.js';
import { configMap, deployment, holding } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('fidelity');

const patching = (...patches: object[]) => ({ postRenderers: [{ kustomize: { patches } }] });

const word = fc.constantFrom(
  'a',
  'yes',
  '0644',
  '1e3',
  'null',
  '---',
  '# no',
  'k: v',
  ' ',
  '  ',
  '\t',
  '\n',
  '\n',
  '\n\n',
  'é',
  '"',
  "'",
  '\\',
  'x'.repeat(90),
);
const text = fc.array(word, { maxLength: 8, size: 'max' }).map((words) => words.join(''));
const style = fc.constantFrom('BLOCK_LITERAL', 'BLOCK_FOLDED', 'QUOTE_SINGLE', 'PLAIN');

/** A ConfigMap whose last line is the end of a text, in one of YAML's styles. */
const document = fc
  .tuple(fc.array(text, { minLength: 1, maxLength: 3 }), style)
  .map(([texts, type]) => (name: string) => {
    const data = Object.fromEntries(texts.map((each, index) => [`key-${index}`, each]));
    const options = { version: '1.1', defaultStringType: type, defaultKeyType: 'PLAIN' } as const;
    return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${stringify({ data }, options)}`;
  });

/** What installs without patches although Kustomize or Helm 4's post-renderer would not take it as it is. */
const AWKWARD = {
  'templates/marked.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-marked
  annotations: {config.kubernetes.io/local-config: "true", n: x}
data: {a: b}`,
  'templates/list.yaml': `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-anchor}, data: &shared {a: b}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-alias}, data: *shared}`,
  'templates/twice.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}-twice}\ndata:\n  a: first\n  a: last',
  'templates/key.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}-key}\ndata:\n  key: |\n    -----BEGIN KEY-----\n    {{ randAlpha 20 }}\n    -----END KEY-----\n{{- /* It takes the line break away. */ -}}\n',
};

async function dataOf(release: string) {
  const maps = await namespace.list('configmaps', '--selector=app.kubernetes.io/managed-by=Helm');
  const own = maps.filter(({ metadata }) => metadata.annotations['meta.helm.sh/release-name'] === release);
  const withoutRandom = (data) => JSON.parse(JSON.stringify(data).replace(/(?<=BEGIN KEY-----\\n)\w+/, ''));
  return Object.fromEntries(own.map(({ metadata, data }) => [metadata.name.replace(release, ''), withoutRandom(data)]));
}

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, generated objects get the same data with patches as without',
  async (v, jobImage) => {
    const helm = v === 3 ? 'helm3' : 'helm';
    const documents = fc
      .sample(document, { seed: v, numRuns: 120 })
      .map((each, index) => each(`{{ .Release.Name }}-${index}`));
    const inFiles = Array.from({ length: 40 }, (_, index) => [
      `templates/${index}.yaml`,
      documents.slice(3 * index, 3 * index + 3).join('---\n'),
    ]);
    // Helm refuses a tab at the start of a block, with or without patches.
    const files = {
      ...AWKWARD,
      ...Object.fromEntries(inFiles.filter(([, content]) => !/[|>][-+]?\n\s*\t/.test(content))),
    };
    await run(helm, ['install', `plain-${v}`, await packageChart(files), `--namespace=${namespace.name}`]);
    const target = { kind: 'ConfigMap' };

    await namespace.installChart(`patched-${v}`, {
      ...{ ...(await inline(files)), jobImage, backOffLimit: 0, commonMetadata: { labels: { team: 'shop' } } },
      ...patching(
        { target, patch: 'kind: ConfigMap\nmetadata: {name: any}\ndata: {merged: "1"}' },
        { target, patch: '[{op: add, path: /data/added, value: "2"}]' },
      ),
    });

    const expected = Object.entries(await dataOf(`plain-${v}`)).map(([name, data]) => [
      name,
      { ...(data as object), merged: '1', added: '2' },
    ]);
    expect(expected.length).toBeGreaterThan(60);
    expect(await dataOf(`patched-${v}`)).toEqual(Object.fromEntries(expected));
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, references follow a rename, and a merge leaves what it does not name',
  async (v, jobImage) => {
    const name = `renamed-${v}`;
    const web = deployment(name);
    const [main] = web.spec.template.spec.containers;
    const env = ['first', 'last'].map((value) => ({ name: 'TWICE', value }));
    Object.assign(main, { env, envFrom: [{ configMapRef: { name } }] });
    const merged = {
      ...{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace: namespace.name } },
      spec: { template: { spec: { containers: [{ name: main.name, workingDir: '/tmp' }] } } },
    };
    const rename = {
      target: { kind: 'ConfigMap', namespace: namespace.name },
      patch: `[{op: replace, path: /metadata/name, value: ${name}-new}]`,
    };

    await namespace.installChart(name, {
      ...holding(configMap(name), web),
      ...patching(rename, { patch: stringify(merged) }),
      jobImage,
      serverSide: false,
    });

    const [live] = (await namespace.get('deployment', name)).spec.template.spec.containers;
    expect(live).toMatchObject({ env, envFrom: [{ configMapRef: { name: `${name}-new` } }], workingDir: '/tmp' });
  },
);

test.concurrent.each(BOTH_HELMS)('under Helm %i, a chart with no objects can be patched', async (version, jobImage) => {
  const spec = { ...holding(), commonMetadata: { labels: { team: 'web' } }, jobImage };
  const chart = await namespace.installChart(`empty-${version}`, spec);
  expect(await chart.revisions()).toEqual(['deployed']);
});
