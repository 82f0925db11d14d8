import { expect, test } from '@jest/globals';
import { helmChart } from '../support/helm-chart.js';
import { useNamespace } from '../support/sandbox.js';

// No controller: all of this is the API server's work.
const namespace = useNamespace('schema');

/** As text, so that YAML's own typing has its say. */
const manifest = (fields) => `
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata: { name: refused }
spec: { ${fields} }
`;

test.concurrent.each([
  ['an unquoted version, which would arrive as 1.1,', 'chart: echo, version: 1.10', 'spec.version'],
  ['a timeout that is no duration', 'chart: echo, timeout: soon', 'spec.timeout'],
  ['a chart that Helm would read as a flag', 'chart: --help', 'spec.chart'],
  ['a release name that Helm would read as a flag', 'chart: echo, releaseName: --help', 'spec.releaseName'],
  ['a target that cannot be a namespace', 'chart: echo, targetNamespace: Not_Valid', 'spec.targetNamespace'],
  ['a misspelt field', 'chart: echo, valueContent: ""', 'spec.valueContent'],
])('%s is refused at apply, by name', async (_, fields, path) => {
  await expect(namespace.apply(manifest(fields))).rejects.toThrow(path);
});

test.concurrent.each([54, 253])('a name of %i characters is refused until releaseName is set', async (length) => {
  const name = 'n'.repeat(length);

  await expect(namespace.apply(helmChart(name, { chart: 'echo' }))).rejects.toThrow('releaseName');
  await namespace.apply(helmChart(name, { chart: 'echo', releaseName: 'short' }));
});

test.concurrent('the only default that is written into a spec is ignore: false', async () => {
  const { spec } = await namespace.apply(helmChart('defaults', { chart: 'echo' }));

  expect(spec).toEqual({ chart: 'echo', ignore: false });
});

test.concurrent('a HelmChart that no controller has seen is in progress to a kstatus client', async () => {
  await namespace.apply(helmChart('unseen', { chart: 'echo' }));
  const { metadata, status } = await namespace.get('helmchart', 'unseen');

  // Such a client takes an object with no observedGeneration for current.
  expect([metadata.generation, status?.observedGeneration]).toEqual([1, -1]);
});

test.concurrent('kubectl explain describes every field of the spec', async () => {
  const explanation = await namespace.kubectl('explain', 'helmchart.spec');

  expect(explanation).toContain('valuesContent');
  expect(explanation).not.toContain('<no description>');
});
