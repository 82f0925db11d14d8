/** Reads the entries of a kustomization.yaml, a component or a Flux Kustomization, none of which has been validated. */
import { basename, dirname, resolve } from 'node:path';
import { GROUP } from '../../../api/names.js';
import type { Path } from '../../../job/validation/field.js';
import { isMap, type InputObject } from '../../input/objects.js';

export interface Entry {
  path: Path;
  value: unknown;
}

export const PATCH_LISTS = ['patches', 'patchesStrategicMerge', 'patchesJson6902'];

export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === 'string' && found ? found : undefined;
}

/** The items of the lists that `holder` has under these keys. `path` leads to the holder. */
export function entriesOf(holder: unknown, keys: string[], path: Path = []): Entry[] {
  return keys.flatMap((key) => {
    const list = at(holder, key);
    return Array.isArray(list) ? list.map((value: unknown, index) => ({ path: [...path, key, index], value })) : [];
  });
}

function groupOf(content: unknown): string | undefined {
  return textAt(content, 'apiVersion')?.split('/')[0];
}

/** A component counts too. */
export function isKustomization({ file }: InputObject): boolean {
  return /^(kustomization\.ya?ml|Kustomization)$/.test(basename(file));
}

export function isFluxKustomization(content: unknown): boolean {
  return at(content, 'kind') === 'Kustomization' && groupOf(content) === 'kustomize.toolkit.fluxcd.io';
}

export function isHelmRelease(content: unknown): boolean {
  return at(content, 'kind') === 'HelmRelease' && groupOf(content) === 'helm.toolkit.fluxcd.io';
}

export function isHelmChart(content: unknown): boolean {
  return at(content, 'kind') === 'HelmChart' && groupOf(content) === GROUP;
}

/** Whether `lint` needs the object to follow a build. The others are not kept in memory. */
export function isSourceOfBuild(object: InputObject): boolean {
  const { content } = object;
  const isKnown = [isFluxKustomization, isHelmRelease, isHelmChart].some((is) => is(content));
  return isKnown || isKustomization(object) || 'nameReference' in content;
}

/** Makes a path in a kustomization absolute. */
export function besides({ file }: InputObject, path: string): string {
  return resolve(dirname(file), path);
}

/** The absolute path of the file that holds a patch, unless the patch is inline. */
export function patchFileOf(kustomization: InputObject, { value }: Entry): string | undefined {
  const path = textAt(value) ?? textAt(value, 'path');
  return path && !/[\n{]/.test(path) ? besides(kustomization, path) : undefined;
}

export function patchFilesOf(kustomization: InputObject): string[] {
  return entriesOf(kustomization.content, PATCH_LISTS).flatMap((entry) => patchFileOf(kustomization, entry) ?? []);
}
