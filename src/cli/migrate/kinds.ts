/** Tells apart the kinds of object that a migration has to do with. */
import { SOURCE_GROUP } from '../import/flux-source.js';
import { textAt, valueAt } from './repository/manifest.js';

export const RELEASE_GROUP = 'helm.toolkit.fluxcd.io';

export const groupOf = (content: unknown): string => /^(.*)\//.exec(textAt(content, 'apiVersion') ?? '')?.[1] ?? '';
export const kindOf = (content: unknown): string => textAt(content, 'kind') ?? '';
export const nameOf = (content: unknown): string => textAt(content, 'metadata.name') ?? '';
export const namespaceOf = (content: unknown): string | undefined => textAt(content, 'metadata.namespace');

export function isRelease(content: unknown): boolean {
  return kindOf(content) === 'HelmRelease' && groupOf(content) === RELEASE_GROUP;
}

/** Flux's own kind named HelmChart is a source. */
export function isSource(content: unknown): boolean {
  return groupOf(content) === SOURCE_GROUP;
}

export function isFluxKustomization(content: unknown): boolean {
  return kindOf(content) === 'Kustomization' && groupOf(content) === 'kustomize.toolkit.fluxcd.io';
}

export function sourceRefIn(release: unknown): unknown {
  return valueAt(release, 'spec.chartRef') ?? valueAt(release, 'spec.chart.spec.sourceRef');
}
