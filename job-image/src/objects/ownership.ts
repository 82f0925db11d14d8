/** The marks that Helm puts on a release's objects, and those that it reads there. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../../../src/api/status/status.js';
import type { Metadata } from '../io/api.js';
import { bodyOf, type ManifestObject } from './manifest.js';

export const RESOURCE_POLICY = 'helm.sh/resource-policy';
export const HOOK = 'helm.sh/hook';

/** Where Helm puts its own marks on each object, whatever the chart has there. */
export const STAMPS = [
  '/metadata/labels/app.kubernetes.io~1managed-by',
  '/metadata/annotations/meta.helm.sh~1release-name',
  '/metadata/annotations/meta.helm.sh~1release-namespace',
];

/** The release that Helm's annotations name. */
export function ownerOf(metadata: Metadata | undefined): Place | undefined {
  const { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace } =
    metadata?.annotations ?? {};
  return name && namespace ? { name, namespace } : undefined;
}

export function ownerAnnotations(release: Place | undefined): Record<string, string | undefined> {
  return { 'meta.helm.sh/release-name': release?.name, 'meta.helm.sh/release-namespace': release?.namespace };
}

export function isOwnedBy({ name, namespace }: Place, metadata: Metadata | undefined): boolean {
  return isDeepStrictEqual(ownerOf(metadata), { name, namespace });
}

export function isOwnedByAnother(release: Place, metadata: Metadata | undefined): boolean {
  return !!ownerOf(metadata) && !isOwnedBy(release, metadata);
}

/** The object as Helm sends it. */
export function stamped(object: ManifestObject, release: Place): object {
  const body = bodyOf(object);
  const labels = { ...body.metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' };
  const annotations = { ...body.metadata.annotations, ...ownerAnnotations(release) };
  return { ...body, metadata: { ...body.metadata, labels, annotations } };
}
