/** A chart shaped like an operator's: a claim, a few large CRDs among its templates, and many small objects. */
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { run } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { listen } from '../support/server.js';
import { range } from './figures.js';

export const OBJECTS = 100;
const CRD_BYTES = [100_000, 150_000, 200_000, 300_000];
const PREFIX = '{{ $.Release.Name }}-{{ $copy }}';

const SENTENCES = [
  'Specifies the key of the Secret to select from, which must be a valid key in the namespace of the resource.',
  'If it is not set, the operator falls back on the value that its own configuration gives.',
  'This field cannot be updated once the resource exists, and a change of it is refused.',
  'The value is a duration such as 30s or 5m, and must be greater than zero.',
  'More info: https://docs.example.test/reference/configuration#fields',
];

const yamlOf = (object: object) => stringify(object, { aliasDuplicateObjects: false });

/**
 * Nested properties with folded descriptions, as controller-gen writes them. The sentences repeat, so that ten copies
 * fit in the 1 MiB that Helm has for a gzipped release.
 */
function section(index: number) {
  const description = (at: number) => range(3).map((each) => SENTENCES[(at + each) % SENTENCES.length]);
  const field = (at: number) => [`field${at}`, { description: description(index + at).join(' '), type: 'string' }];
  const properties = Object.fromEntries(range(8).map(field));
  return { type: 'array', items: { type: 'object', required: ['field0'], properties } };
}

function crd(index: number, sections: number) {
  const [group, plural] = [`${PREFIX}.example.test`, `engine${index}s`];
  const properties = Object.fromEntries(range(sections).map((each) => [`section${each}`, section(each)]));
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: `Engine${index}`, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

const crdOfSize = (bytes: number, index: number) =>
  crd(index, Math.round(bytes / (yamlOf(crd(index, 2)).length - yamlOf(crd(index, 1)).length)));

/** It is never bound, so the chart needs `wait: false`. */
const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: PREFIX },
  spec: { accessModes: ['ReadWriteOnce'], storageClassName: '', resources: { requests: { storage: '1Mi' } } },
};

/** The value `message` reaches each ConfigMap and Deployment. No Deployment has pods. */
function component(index: number) {
  const name = `${PREFIX}-${index}`;
  const labels = { app: name };
  const metadata = { name, labels };
  const message = '{{ $.Values.message }}';
  const container = { name: 'main', image: IMAGES.pause, env: [{ name: 'MESSAGE', value: message }] };
  const template = { metadata: { labels }, spec: { serviceAccountName: name, containers: [container] } };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { message } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { clusterIP: 'None', selector: labels } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    },
  ];
}

async function writeChart(directory: string) {
  const objects = [claim, ...CRD_BYTES.map(crdOfSize), ...range(OBJECTS).flatMap(component)].slice(0, OBJECTS);
  await mkdir(join(directory, 'templates'), { recursive: true });
  await writeFile(join(directory, 'Chart.yaml'), yamlOf({ apiVersion: 'v2', name: 'large', version: '1.0.0' }));
  await writeFile(join(directory, 'values.yaml'), yamlOf({ copies: 1 }));
  for (const [index, object] of objects.entries()) {
    const template = `{{- range $copy := until (int .Values.copies) }}\n---\n${yamlOf(object)}{{- end }}\n`;
    await writeFile(join(directory, 'templates', `${index}.yaml`), template);
  }
}

/** Returns the fields of a spec for it. The value `copies` multiplies all of its objects. */
export async function serveLargeChart() {
  const directory = await mkdtemp(join(tmpdir(), 'helm-controller-bench-'));
  const files = new Map<string, Buffer>();
  try {
    await writeChart(join(directory, 'large'));
    await run('helm', ['package', 'large'], { cwd: directory });
    await run('helm', ['repo', 'index', directory]);
    for (const name of ['index.yaml', 'large-1.0.0.tgz']) files.set(name, await readFile(join(directory, name)));
  } finally {
    await rm(directory, { recursive: true });
  }
  const server = createServer(({ url }, response) => {
    const file = files.get(basename(url));
    response.writeHead(file ? 200 : 404).end(file);
  });
  return { chart: 'large', repo: `http://${await listen(server)}`, version: '1.0.0', wait: false };
}
