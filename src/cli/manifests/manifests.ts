/** The HelmCharts in the input, and the objects there that they may refer to. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { GROUP } from '../../api/names.js';
import type { ConfigSpec } from '../../api/spec/spec.js';
import type { Files } from '../../job/container-inputs.js';
import type { Reference, Related, Variables } from '../../job/related.js';
import { parseVariables, VARIABLES_ENTRY } from '../../job/values/templates.js';
import type { Input } from '../input/files.js';
import { isMap, objectsIn, type Content, type InputObject } from '../input/objects.js';
import { KINDS, refusalsOf, stored, type Refusal } from './admission.js';
import type { Finding } from './findings.js';
import { isSourceOfBuild } from './kustomize/kustomization.js';
import { SourceTree } from './kustomize/tree.js';
import { didYouMean } from './suggestions.js';

export interface Manifest extends InputObject {
  kind: string;
  name: string;
  namespace: string;
  key: string;
  /** The content as the API server would store it. */
  stored: Content;
  /** Why the API server would not create it. Only our own kinds are checked. */
  refusals: Refusal[];
}

export const NO_VARIABLES = 'the input has no ConfigMap with the variables';

export class Manifests {
  /** The errors for files and documents that could not be read. */
  readonly unreadable: Finding[];
  /** The HelmCharts and HelmChartConfigs, in the order of the input. */
  readonly ours: Manifest[] = [];
  /** What the input's kustomizations include, and their patches of our kinds, which are not among `ours`. */
  readonly sources: { tree: SourceTree; patches: Manifest[] };
  /** The objects by kind and key. As in `kubectl apply`, the last one with a name wins. */
  readonly #latest = new Map<string, Manifest>();

  /** Objects that name no namespace are put in `namespace`. */
  constructor(input: Input, namespace: string) {
    const { objects, unreadable } = objectsIn(input);
    this.unreadable = unreadable.map((each) => ({ level: 'error', ...each }));
    const files = new Set(input.documents.map(({ file }) => file));
    this.sources = { tree: new SourceTree(files, objects.filter(isSourceOfBuild)), patches: [] };
    for (const object of objects) this.#add(object, namespace);
  }

  all(kind: string): Manifest[] {
    return [...this.#latest.values()].filter((manifest) => manifest.kind === kind);
  }

  get(kind: string, key: string): Manifest | undefined {
    return this.#latest.get(`${kind} ${key}`);
  }

  /** Reads the variables from the ConfigMap that `key` names, or else from the only one that has variables. */
  variables(key?: string): Variables | undefined {
    const holders = this.all('ConfigMap').filter((each) => (key ? each.key === key : VARIABLES_ENTRY in dataOf(each)));
    const [only, other] = holders;
    if (other)
      return { problem: `both ${only?.key} and ${other.key} have a ${VARIABLES_ENTRY}: choose one with --variables` };
    return (
      only && parseVariables(`${VARIABLES_ENTRY} in ConfigMap ${only.key}`, dataOf(only)[VARIABLES_ENTRY]?.toString())
    );
  }

  config(key: string): ConfigSpec | undefined {
    const manifest = this.get('HelmChartConfig', key);
    return manifest && specOf(manifest);
  }

  /** Returns undefined if the object is missing, or if SOPS has encrypted the whole manifest. */
  object(namespace: string, { kind, name }: Reference): Related['objects'][number] | undefined {
    const manifest = this.get(kind, keyOf({ namespace, name }));
    return manifest && !manifest.content.sops ? { kind, name, uid: '', data: dataOf(manifest) } : undefined;
  }

  #add(object: InputObject, fallback: string): void {
    const { apiVersion, kind, metadata } = object.content;
    const isOurs = typeof apiVersion === 'string' && apiVersion.split('/')[0] === GROUP;
    if (isOurs && !KINDS.includes(String(kind))) {
      const message = `kind: is not a kind of ${GROUP}${didYouMean(String(kind), KINDS)}`;
      this.unreadable.push({
        level: 'error',
        file: object.file,
        line: object.lineOf(['kind']),
        field: 'kind',
        message,
      });
      return;
    }
    if (!isOurs && !(apiVersion === 'v1' && (kind === 'ConfigMap' || kind === 'Secret'))) return;
    const textOf = (field: string): string =>
      isMap(metadata) && typeof metadata[field] === 'string' ? metadata[field] : '';
    const [name, namespace] = [textOf('name'), textOf('namespace') || fallback];
    const manifest = {
      ...object,
      kind: String(kind),
      name,
      namespace,
      key: keyOf({ namespace, name }),
      stored: stored(String(kind), object.content),
      refusals: isOurs ? refusalsOf(String(kind), object.content) : [],
    };
    if (isOurs && this.sources.tree.isPatch(object)) return void this.sources.patches.push(manifest);
    if (isOurs) this.ours.push(manifest);
    this.#latest.set(`${manifest.kind} ${manifest.key}`, manifest);
  }
}

/** Returns the HelmChart as the API server would store it on creation. */
export function chartOf(manifest: Manifest): HelmChart {
  const { name, namespace } = manifest;
  const { annotations } = (manifest.stored.metadata ?? {}) as HelmChart['metadata'];
  const made = { uid: 'not-applied', resourceVersion: '', generation: 1, creationTimestamp: '' };
  return { metadata: { name, namespace, annotations, ...made }, spec: specOf(manifest) };
}

export function specOf({ stored: { spec } }: Manifest): Content {
  return isMap(spec) ? spec : {};
}

function dataOf({ kind, content }: Manifest): Files {
  const entries = (field: string, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries(isMap(content[field]) ? content[field] : {}).flatMap(([key, text]) =>
      typeof text === 'string' || text === null ? [[key, Buffer.from(text ?? '', encoding)]] : [],
    );
  const [encoded, plain] = kind === 'Secret' ? ['data', 'stringData'] : ['binaryData', 'data'];
  return Object.fromEntries([...entries(encoded, 'base64'), ...entries(plain, 'utf8')]);
}
