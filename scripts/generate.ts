/** Writes every generated file. With --check, writes nothing and fails if one is stale. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { crds } from '../src/api/crd.js';
import { manifestSchemaOf } from '../src/api/json-schema.js';
import { nameReferenceConfiguration } from '../src/api/references.js';
import { NAMESPACE_MANIFEST, RECOMMENDED_FLAGS } from './installation.js';
import { fieldReference, troubleshooting } from './reference.js';
import { valuesSchema } from './values-schema.js';

const CHART = 'charts/helm-controller';
const COMPONENT = 'examples/kustomize/references';
const FROM_API = '# Generated from src/api by `npm run generate`.\n';

function emit(path: string, content: string): void {
  if (existsSync(path) && readFileSync(path, 'utf8') === content) return;
  if (process.argv.includes('--check')) {
    console.error(`${path} is stale: run npm run generate`);
    process.exitCode = 1;
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

for (const crd of crds) {
  // Version 1.1 quotes strings such as "True", which kubectl would read as booleans.
  const yaml = stringify(crd, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 120 });
  const text = FROM_API + yaml;
  emit(`crds/${crd.spec.names.plural}.yaml`, text);
  emit(`${CHART}/files/crds/${crd.spec.names.plural}.yaml`, text);
  const schema = `${JSON.stringify(manifestSchemaOf(crd), undefined, 2)}\n`;
  emit(`schemas/${crd.spec.group}/${crd.spec.names.singular}_v1.json`, schema);
}
emit('docs/reference.md', fieldReference(crds));
emit('docs/troubleshooting.md', troubleshooting());
emit(`${CHART}/values.schema.json`, valuesSchema());

const component = {
  apiVersion: 'kustomize.config.k8s.io/v1alpha1',
  kind: 'Component',
  configurations: ['name-references.yaml'],
};
emit(`${COMPONENT}/kustomization.yaml`, FROM_API + stringify(component));
emit(`${COMPONENT}/name-references.yaml`, FROM_API + stringify(nameReferenceConfiguration()));

function emitRendered(path: string, flags: string[], first = ''): void {
  const rendered = execFileSync('helm', [
    'template',
    'helm-controller',
    CHART,
    ...RECOMMENDED_FLAGS,
    ...flags,
  ]).toString();
  emit(path, `# Generated from ${CHART} by \`npm run generate\`.\n${first}${rendered}`);
}

emitRendered(
  'deploy/helm-controller.yaml',
  ['--set=deletionProtection.policy=false,verifyApprover=false'],
  NAMESPACE_MANIFEST,
);
// Apart, since Kubernetes 1.29 has no admission policies. The name sorts last, so kubectl applies the CRDs first.
emitRendered('deploy/policies.yaml', [
  '--show-only=templates/deletion-protection.yaml',
  '--show-only=templates/approver.yaml',
]);
