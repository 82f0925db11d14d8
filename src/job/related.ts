/** The objects besides a HelmChart that its Jobs are made from. */
import type { ConfigSpec, Spec } from '../api/spec/spec.js';
import type { Files } from './container-inputs.js';
import type { Field } from './validation/field.js';
import { InvalidInput } from './validation/invalid.js';

export interface Reference {
  kind: 'ConfigMap' | 'Secret';
  name: string;
}

export type Variables = { values: unknown } | { problem: string };

export interface Related {
  /** The spec of the HelmChartConfig of the same name. */
  config?: ConfigSpec;
  /** The nulls that kubectl has dropped from it. */
  configNulls?: Record<string, unknown>;
  variables: Variables;
  /** Those of `referencesOf` that exist. They are read for each decision, and not kept. */
  objects: (Reference & { uid: string; data: Files })[];
}

export function referencesOf(spec: Spec): Reference[] {
  return [...accessReferences(spec), ...(spec.valuesFrom ?? []), ...(spec.valuesSecrets ?? []).map(secret)];
}

/** Those of a HelmChart and of its HelmChartConfig, each once. */
export function distinctReferences(spec: Spec, config: ConfigSpec = {}): Reference[] {
  const wanted = [...referencesOf(spec), ...referencesOf(config)];
  return [...new Map(wanted.map(({ kind, name }) => [`${kind} ${name}`, { kind, name }])).values()];
}

export function usesVariables(spec: Spec): boolean {
  return 'valuesTemplate' in spec || 'ignoreWhen' in spec || !!spec.version?.includes('{{');
}

/** What lets a Job fetch, verify and decrypt, but does not shape the release. */
export function accessReferences(spec: Spec): Reference[] {
  const { authSecret, dockerRegistrySecret, decryption, verify, repoCAConfigMap } = spec;
  const keys = [decryption, verify].map((each) => each && { name: each.secretName });
  const secrets = [authSecret, dockerRegistrySecret, ...keys];
  const configMaps = repoCAConfigMap ? [{ kind: 'ConfigMap', ...repoCAConfigMap } as const] : [];
  return [...secrets.flatMap((each) => (each ? secret(each) : [])), ...configMaps];
}

export function secret({ name }: { name: string }): Reference {
  return { kind: 'Secret', name };
}

export function find({ objects }: Related, { kind, name }: Reference): Related['objects'][number] | undefined {
  return objects.find((object) => object.kind === kind && object.name === name);
}

export function requireData(field: Field, related: Related, reference: Reference): Files {
  const data = find(related, reference)?.data;
  const object = `${reference.kind} ${reference.name}`;
  if (!data) throw new InvalidInput('ReferenceMissing', field, `${object} does not exist`, { needs: { object } });
  return data;
}

export function requireEntry(field: Field, related: Related, reference: Reference, key: string): string | Buffer {
  const content = entryOf(requireData(field, related, reference), key);
  if (content !== undefined) return content;
  throw new InvalidInput('ReferenceMissing', field, `${reference.kind} ${reference.name} has no entry ${key}`);
}

export function entryOf(data: Files | undefined, key: string): string | Buffer | undefined {
  return data && Object.hasOwn(data, key) ? data[key] : undefined;
}

export function hasSecretValues(spec: Spec, { config }: Pick<Related, 'config'>): boolean {
  const { decryption, valuesFrom = [], valuesSecrets = [] } = spec;
  const secrets = [...valuesSecrets, ...(config?.valuesSecrets ?? [])];
  return !!decryption || secrets.length > 0 || valuesFrom.some(({ kind }) => kind === 'Secret');
}
