/** Compares what real Kustomize builds from a Flux repository before and after `import --write`. */
import { spawnSync } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import { API_VERSION } from '../../src/api/names.js';
import { readDocuments, readYaml } from '../../src/api/syntax/yaml.js';
import { port } from '../../src/cli/import/port.js';
import { toYaml } from '../../src/cli/output/yaml.js';

export interface Built {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; annotations?: Record<string, string> };
  spec: Record<string, unknown>;
}

/** Builds a folder as Flux does, with files from anywhere. Throws with Kustomize's message. */
export function kustomize(folder: string): Built[] {
  const args = ['build', '--load-restrictor=LoadRestrictionsNone', folder];
  const { status, stdout, stderr, error } = spawnSync('kustomize', args, { encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) throw error ?? new Error(stderr);
  return readDocuments(stdout).filter(Boolean) as Built[];
}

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
