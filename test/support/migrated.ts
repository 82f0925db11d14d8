/** Compares what real Kustomize and Flux build from a Flux repository before and after `import --write`. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { API_VERSION } from '../../src/api/names.js';
import { readDocuments, readYaml } from '../../src/api/syntax/yaml.js';
import { port } from '../../src/cli/import/port.js';
import { toYaml } from '../../src/cli/output/yaml.js';

export interface Built {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  spec: Record<string, unknown>;
}

function output(command: string, args: string[]): Built[] {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) throw error ?? new Error(stderr);
  return readDocuments(stdout).filter(Boolean) as Built[];
}

/** Builds a folder with files from anywhere, as Flux allows. Throws with Kustomize's message. */
export const kustomize = (folder: string) =>
  output('kustomize', ['build', '--load-restrictor=LoadRestrictionsNone', folder]);

/** Builds what a Flux Kustomization applies from a folder, with no cluster and without filling in variables. */
export function fluxBuild(kustomization: Built, folder: string): Built[] {
  const scratch = mkdtempSync(join(tmpdir(), 'flux-build-'));
  const [file, metadata] = [join(scratch, 'flux.yaml'), { name: 'build', namespace: 'flux-system' }];
  try {
    writeFileSync(file, toYaml({ ...kustomization, metadata, spec: { ...kustomization.spec, postBuild: undefined } }));
    return output('flux', [
      'build',
      'kustomization',
      'build',
      '--dry-run',
      '--path',
      folder,
      '--kustomization-file',
      file,
    ]).map(withoutOwner);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Drops the labels by which Flux knows which Kustomization has applied an object. */
function withoutOwner(object: Built): Built {
  const { labels, ...metadata } = object.metadata;
  const own = Object.entries(labels ?? {}).filter(
    ([key]) => !/^kustomize\.toolkit\.fluxcd\.io\/name(space)?$/.test(key),
  );
  return { ...object, metadata: own.length > 0 ? { ...metadata, labels: Object.fromEntries(own) } : metadata };
}

export const isFluxKustomization = ({ apiVersion }: Built) => apiVersion.startsWith('kustomize.toolkit.fluxcd.io/');
export const isChart = ({ apiVersion, kind }: Built) => apiVersion === API_VERSION && kind === 'HelmChart';
export const isSource = ({ apiVersion }: Built) => apiVersion.startsWith('source.toolkit.fluxcd.io/');
export const isRelease = ({ kind }: Built) => kind === 'HelmRelease';
export const idOf = ({ metadata }: Built) => `${metadata.namespace ?? ''}/${metadata.name}`;

/** Imports a release of a build. Its source is the build's own, or else one of `otherSources`. */
export function imported(release: Built, build: Built[], otherSources: Built[] = []): Built | undefined {
  const mentions = (object: Built, source: Built) => JSON.stringify(object.spec).includes(`"${source.metadata.name}"`);
  const textsOf = (objects: Built[], file: string) => {
    const direct = objects.filter((each) => isSource(each) && mentions(release, each));
    const all = objects.filter((each) => isSource(each) && [release, ...direct].some((user) => mentions(user, each)));
    return all.map((each) => ({ file, line: 1, text: toYaml(each) }));
  };
  const own = [{ file: 'build', line: 1, text: toYaml(release) }, ...textsOf(build, 'build')];
  const draft = port([...own, ...textsOf(otherSources, 'other/build')], ['flux'])[0]?.draft;
  return draft ? (readYaml(draft) as Built) : undefined;
}

/** Kustomize sorts keys, so the text of `valuesContent` is compared by what it means. */
export function comparable({ metadata, spec }: Built) {
  const { valuesContent } = spec;
  return { metadata, spec: { ...spec, valuesContent: valuesContent && readYaml(String(valuesContent)) } };
}

export const isSameChart = (a: Built, b: Built) => isDeepStrictEqual(comparable(a), comparable(b));
