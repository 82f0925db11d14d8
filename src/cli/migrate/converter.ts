/** Runs the importer on a HelmRelease as it is at some point of a build. */
import { readYaml } from '../../api/syntax/yaml.js';
import type { Draft, Remark } from '../import/draft.js';
import type { Sources } from '../import/flux-source.js';
import { fromFlux } from '../import/flux.js';
import type { Field } from '../input/field.js';
import { isMap, type Content } from '../input/objects.js';
import { nameOf, namespaceOf, sourceRefIn } from './kinds.js';
import { toJson } from './kustomize/merge.js';
import type { Step } from './kustomize/patches.js';
import { fieldOf, mapAt, textAt, valueAt } from './repository/manifest.js';
import { isUnpatched, type Found, type SourceIndex } from './source-index.js';

export interface Converted {
  /** The spec of the HelmChart. */
  spec: Content;
  remarks: Omit<Remark, 'place'>[];
}

export class Converter {
  readonly #sources: SourceIndex;
  readonly #defaultAccount: string | undefined;
  /** Most patches change only values, so most states of a release have the same settings. */
  readonly #settings = new Map<string, Converted>();

  /** `defaultAccount` is the ServiceAccount that Flux uses for a release that names none. */
  constructor(sources: SourceIndex, defaultAccount: string | undefined) {
    this.#sources = sources;
    this.#defaultAccount = defaultAccount;
  }

  /** Imports the release as it is written in its file, with its comments. */
  draft(step: Step): Draft {
    return this.#import(fieldOf(step.manifest), step);
  }

  /** Imports a state of the release, with the sources that it has at `step`. Throws if that is impossible. */
  convert(content: unknown, step: Step): Converted {
    const { values, ...settings } = mapAt(content, 'spec');
    const sources = this.sourcesOf(content, step).map(({ source }) => [
      source.content.spec,
      namespaceOf(source.content),
    ]);
    const metadata = { name: nameOf(content), namespace: namespaceOf(content) };
    const text = toJson({ metadata, spec: { ...settings, values: hasNull(values) ? values : undefined } });
    const key = text + toJson(sources);
    let converted = this.#settings.get(key);
    if (!converted) {
      const draft = this.#import(fieldOf({ ...step.manifest, text }), step);
      const remarks = draft.remarks.map(({ kind, text }) => ({ kind, text }));
      // A substring keeps its whole source string in memory, and a copy does not.
      converted = JSON.parse(toJson({ spec: mapAt(readYaml(String(draft)), 'spec'), remarks })) as Converted;
      this.#settings.set(key, converted);
    }
    const isCopied = isMap(values) && Object.keys(values).length > 0 && !hasNull(values);
    return isCopied ? { ...converted, spec: { ...converted.spec, values } } : converted;
  }

  /** Returns the release's source, and that source's own if it is one of Flux's HelmCharts. */
  sourcesOf(content: unknown, step: Step): Found[] {
    const follow = (ref: unknown, from: unknown): Found[] => {
      const [kind = 'HelmRepository', name = '', namespace] = ['kind', 'name', 'namespace'].map((key) =>
        textAt(ref, key),
      );
      return ref ? [this.#sources.find({ kind, name, namespace: namespace ?? namespaceOf(from) }, step)] : [];
    };
    const found = follow(sourceRefIn(content), content);
    const first = found[0]?.source.content;
    return [...found, ...follow(valueAt(first, 'spec.sourceRef'), first)];
  }

  #import(release: Field, step: Step): Draft {
    const sources: Sources = (ref) => {
      const { source } = this.#sources.find(ref, step);
      return fieldOf(isUnpatched(source) ? source.manifest : { ...source.manifest, text: toJson(source.content) });
    };
    const draft = fromFlux(release, sources);
    if (!draft.has('serviceAccountName')) draft.set('serviceAccountName', this.#defaultAccount);
    return draft;
  }
}

function hasNull(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasNull);
  return isMap(value) && Object.values(value).some((inner) => inner === null || inner === undefined || hasNull(inner));
}
