/** Charts that a test writes itself, for what no value can change: templates and crds/. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { packageFolder, writeIndex } from './archive.js';
import type { Namespace } from './namespace.js';
import { scratchDirectory } from './scratch.js';

type Files = Record<string, string | object>;

/** Packages these files as the chart `own`, and returns the archive's path. */
export async function packageChart(files: Files, version = '1.0.0', destination = scratchDirectory()) {
  const source = scratchDirectory();
  for (const [name, content] of Object.entries({
    'Chart.yaml': { apiVersion: 'v2', name: 'own', version },
    ...files,
  })) {
    await mkdir(dirname(join(source, name)), { recursive: true });
    await writeFile(join(source, name), typeof content === 'string' ? content : stringify(content));
  }
  return packageFolder(source, destination);
}

export async function publishChart(files: Files, version: string, directory: string) {
  await packageChart(files, version, directory);
  writeIndex(directory);
}

/** The fields of a spec that carries these files as its chart. */
export async function inline(files: Files) {
  return { chart: undefined, repo: undefined, chartContent: await readFile(await packageChart(files), 'base64') };
}

/** A CRD in a group of the test's own, which goes with the namespace, and an object of its kind. */
export async function customKind(namespace: Namespace, singular: string) {
  const group = `${namespace.name}.example.test`;
  const name = `${singular}s.${group}`;
  const kind = singular[0].toUpperCase() + singular.slice(1);
  const { uid } = (await namespace.get('namespace', namespace.name)).metadata;
  const schema = (description: string) => ({ openAPIV3Schema: { type: 'object', description } });
  return {
    name,
    object: { apiVersion: `${group}/v1`, kind, metadata: { name: singular } },
    crd: (description = 'first') => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: namespace.name, uid }] },
      spec: {
        group,
        scope: 'Namespaced',
        names: { kind, plural: `${singular}s` },
        versions: [{ name: 'v1', served: true, storage: true, schema: schema(description) }],
      },
    }),
    description: async () => (await namespace.get('crd', name)).spec.versions[0].schema.openAPIV3Schema.description,
  };
}
