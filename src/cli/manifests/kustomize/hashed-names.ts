/** Finds the references in Kustomize's output that have missed the hash of a generated name. */
import { keyOf } from '../../../api/key.js';
import { GENERATED_KINDS } from '../../../api/references.js';
import { findingAt, type Finding } from '../findings.js';
import type { Manifests } from '../manifests.js';
import { ADD_COMPONENT, RENAME, usesIn } from './uses.js';

/** Kustomize writes ten hexadecimal digits, with 0, 1, 3, a and e replaced. */
const HASH = /-[24-9bcdfghkmt]{10}$/;

export function missedHashes(manifests: Manifests): Finding[] {
  const generated = GENERATED_KINDS.flatMap((kind) => manifests.all(kind)).filter(({ name }) => HASH.test(name));
  if (generated.length === 0) return [];
  const hashedNames = new Map(generated.map(({ kind, key, name }) => [`${kind} ${key.replace(HASH, '')}`, name]));
  return manifests.ours.flatMap(usesIn).flatMap(({ manifest, field: { kind }, path, name, twin }) => {
    const key = keyOf({ namespace: manifest.namespace, name });
    if (manifests.get(kind, key)) return [];
    if (twin && HASH.test(name) && manifests.get(twin.kind, key)) {
      const cause = `${kind} ${name} has the hash that Kustomize gave the ${twin.kind}. ${RENAME}`;
      return findingAt(manifest, 'error', path, cause);
    }
    const hashed = hashedNames.get(`${kind} ${key}`);
    const cause = `the input has no ${kind} ${name}, because Kustomize has named it ${hashed}. ${ADD_COMPONENT}`;
    return hashed ? findingAt(manifest, 'error', path, cause) : [];
  });
}
