/** Finds the releases of other tools among some documents, and ports each. */
import { Field } from '../input/field.js';
import type { Text } from '../input/files.js';
import { fromArgo, sourcesOf, typeOf } from './argo.js';
import type { Draft, Remark } from './draft.js';
import { nearestSource, SOURCE_GROUP, type Sources } from './flux-source.js';
import { fromFlux, HANDED_OVER } from './flux.js';
import { fromK3s } from './k3s.js';

export const TOOLS = ['flux', 'argo', 'k3s'] as const;
export type Tool = (typeof TOOLS)[number];

/** The API groups in which each tool describes its releases. */
const GROUPS: Record<Tool, string[]> = {
  flux: ['helm.toolkit.fluxcd.io', SOURCE_GROUP],
  argo: ['argoproj.io'],
  k3s: ['helm.cattle.io'],
};
const KINDS = /kind["']?: *["']?(HelmRelease|HelmChart|(Helm|OCI|Git)Repository|Bucket|Application)/;
/** Matches a patch of HelmReleases in a Kustomization, whether Flux's or Kustomize's. */
const PATCHES_RELEASES = /^\s*target:\n(?:\s+\w+:.*\n)*?\s+kind: *["']?HelmRelease/m;

const NOT_IN_TREE =
  'It is skipped, since its path is not in this tree. If that holds a chart, add `helm: {}` to its source.';
/** The size of the cache of parsed source documents. */
const MAX_PARSED = 500;

export interface Ported {
  /** The kind and name of the original object. */
  subject: string;
  /** The HelmChart, as YAML. It is absent if the object could not be converted. */
  draft?: string;
  remarks: Remark[];
}

/** Maps a HelmChart's identity to the `file:line` of the first and last objects that produce it. */
type Places = Map<string, string[]>;

/** Parses one document at a time and keeps only text, because a parsed document takes 100 times the memory. */
export function port(documents: Text[], tools: readonly Tool[]): Ported[] {
  const groups = tools.flatMap((tool) => GROUPS[tool]);
  const sources = indexOf(tools.includes('flux') ? documents : []);
  const places: Places = new Map();
  const first = documents.map((document) => {
    const identities: string[] = [];
    const results = portDocument(document, groups, sources, ({ identity, place }) => {
      places.set(identity, [...(places.get(identity) ?? []).slice(0, 1), place]);
      identities.push(identity);
    });
    return { document, identities, results };
  });
  const isRepeated = (identity: string): boolean => (places.get(identity)?.length ?? 0) > 1;
  return first.flatMap(({ document, identities, results }) =>
    identities.some(isRepeated)
      ? portDocument(document, groups, sources, (draft) => warnOfRepeat(draft, places))
      : results,
  );
}

/** Repositories often reuse a name for several clusters, and the HelmChart applied last would replace the other. */
function warnOfRepeat(draft: Draft, places: Places): void {
  const [first, last] = places.get(draft.identity) ?? [];
  const other = last && (first === draft.place ? last : first);
  if (other) draft.warn(`This is from ${draft.place}, and ${other} has the same name. Apply only one of them.`);
}

function portDocument(document: Text, groups: string[], sources: Sources, see: (draft: Draft) => void): Ported[] {
  const { file, line, text } = document;
  const remark = (kind: Remark['kind'], what: string, subject = '', place = `${file}:${line}`): Ported[] => [
    { subject, remarks: [{ kind, place, text: what }] },
  ];
  const portObject = (object: Field): Ported[] => {
    const subject = `${object.get('kind').peek()} ${object.get('metadata.name').peek() ?? '(no name)'}`;
    try {
      const drafts = draftsOf(object, sources);
      drafts.forEach(see);
      if (drafts.length === 0 && mayBeChart(object)) return remark('Warning', NOT_IN_TREE, subject, object.place);
      // A substring keeps its whole source string in memory, and a clone does not.
      return drafts.map((draft) => structuredClone({ subject, draft: String(draft), remarks: draft.remarks }));
    } catch (error) {
      return remark('Loss', (error as Error).message, subject, object.place);
    }
  };
  if (groups.includes(SOURCE_GROUP) && /^ *kind: *Kustomization/m.test(text) && PATCHES_RELEASES.test(text))
    return remark('Warning', 'This Kustomization patches HelmReleases. To import them as patched, use --from flux.');
  try {
    return objectsOf(document, groups).flatMap(portObject);
  } catch (error) {
    return remark('Loss', `the document cannot be read: ${(error as Error).message}`);
  }
}

function objectsOf(document: Text, groups: string[]): Field[] {
  const mayHaveAny = KINDS.test(document.text) && groups.some((group) => document.text.includes(`${group}/`));
  return mayHaveAny ? Field.objectsIn(document).filter((object) => groups.includes(groupOf(object))) : [];
}

function draftsOf(object: Field, sources: Sources): Draft[] {
  const named = (port: () => Draft[]): Draft[] => {
    if (!object.get('metadata.name').peek()) throw new Error('it has no name. If it is a template, import its output');
    if (object.get('sops').exists) throw new Error('it is encrypted with SOPS. Import the output of `sops decrypt`');
    return port();
  };
  switch (`${groupOf(object)} ${object.get('kind').peek()}`) {
    case 'helm.toolkit.fluxcd.io HelmRelease':
      if (object.get('metadata.annotations').child(HANDED_OVER).exists) return [];
      return named(() => [fromFlux(object, sources)]);
    case 'argoproj.io Application':
      return hasChart(object, object.get('spec')) ? named(() => fromArgo(object)) : [];
    case 'argoproj.io ApplicationSet':
      if (!hasChart(object, object.get('spec.template.spec'))) return [];
      throw new Error('only Argo CD can run its generators. Import the Applications that it makes, with --from argo');
    case 'helm.cattle.io HelmChart':
    case 'helm.cattle.io HelmChartConfig':
      return named(() => [fromK3s(object)]);
    default:
      return [];
  }
}

function hasChart(object: Field, spec: Field): boolean {
  return sourcesOf(spec).some((source) => typeOf(object, source) === 'Helm');
}

function mayBeChart(object: Field): boolean {
  const isApplication = object.get('kind').peek() === 'Application';
  return isApplication && sourcesOf(object.get('spec')).some((source) => typeOf(object, source) === 'Unknown');
}

function groupOf(object: Field): string {
  return object.get('apiVersion').peek()?.split('/')[0] ?? '';
}

function indexOf(documents: Text[]): Sources {
  const keyOf = (source: Field): string => `${source.get('kind').peek()} ${source.get('metadata.name').peek()}`;
  const index = new Map<string, Set<Text>>();
  for (const document of documents) {
    try {
      for (const key of objectsOf(document, [SOURCE_GROUP]).map(keyOf))
        index.set(key, (index.get(key) ?? new Set<Text>()).add(document));
    } catch {
      // `portDocument` reports this error later.
    }
  }
  const parsed = new Map<Text, Field[]>();
  const sourcesIn = (document: Text): Field[] => {
    if (parsed.size >= MAX_PARSED) parsed.clear();
    if (!parsed.has(document)) parsed.set(document, objectsOf(document, [SOURCE_GROUP]));
    return parsed.get(document) ?? [];
  };
  return (ref, from) => {
    const key = `${ref.kind} ${ref.name}`;
    const named = [...(index.get(key) ?? [])].flatMap(sourcesIn).filter((source) => keyOf(source) === key);
    return nearestSource(named, ref, from);
  };
}
