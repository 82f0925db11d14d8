/** Finds the releases of other tools among some documents, and ports each. */
import { Field } from '../input/field.js';
import type { Text } from '../input/files.js';
import { fromArgo, sourcesOf, typeOf } from './argo.js';
import type { Draft, Remark } from './draft.js';
import { SOURCE_GROUP, type Sources } from './flux-source.js';
import { fromFlux } from './flux.js';
import { fromK3s } from './k3s.js';

export const TOOLS = ['flux', 'argo', 'k3s'] as const;
export type Tool = (typeof TOOLS)[number];

/** By tool, the API groups whose objects say anything of its releases. */
const GROUPS: Record<Tool, string[]> = {
  flux: ['helm.toolkit.fluxcd.io', SOURCE_GROUP],
  argo: ['argoproj.io'],
  k3s: ['helm.cattle.io'],
};
const KINDS = /kind["']?: *["']?(HelmRelease|HelmChart|(Helm|OCI|Git)Repository|Bucket|Application)/;
/** In a Kustomization, of either project. */
const PATCHES_RELEASES = /^\s*target:\n(?:\s+\w+:.*\n)*?\s+kind: *["']?HelmRelease/m;

export interface Ported {
  /** The object that it is from. */
  subject: string;
  /** Absent if there can be no HelmChart for it. */
  draft?: Draft;
  remarks: Remark[];
}

export function port(documents: Text[], tools: readonly Tool[]): Ported[] {
  const groups = tools.flatMap((tool) => GROUPS[tool]);
  const results: Ported[] = [];
  const objects = documents.flatMap((document) => {
    const { file, line, text } = document;
    const remark = (kind: Remark['kind'], what: string): void =>
      void results.push({ subject: '', remarks: [{ kind, place: `${file}:${line}`, text: what }] });
    if (tools.includes('flux') && /^kind: *Kustomization/m.test(text) && PATCHES_RELEASES.test(text))
      remark('Warning', 'This Kustomization patches HelmReleases. To import them as patched, use --from flux.');
    if (!KINDS.test(text) || !groups.some((group) => text.includes(`${group}/`))) return [];
    try {
      return Field.objectsIn(document).filter((object) => groups.includes(groupOf(object)));
    } catch (error) {
      remark('Loss', `the document cannot be read: ${(error as Error).message}`);
      return [];
    }
  });

  const sources = indexOf(objects.filter((object) => groupOf(object) === SOURCE_GROUP));
  for (const object of objects) {
    const subject = `${object.get('kind').peek()} ${object.get('metadata.name').peek() ?? '(no name)'}`;
    try {
      const drafts = draftsOf(object, sources);
      results.push(...drafts.map((draft) => ({ subject, draft, remarks: draft.remarks })));
      if (drafts.length === 0 && mayBeChart(object)) {
        const text =
          'It is skipped, since its path is not in this tree. If that holds a chart, add `helm: {}` to its source.';
        results.push({ subject, remarks: [{ kind: 'Warning', place: object.place, text }] });
      }
    } catch (error) {
      results.push({ subject, remarks: [{ kind: 'Loss', place: object.place, text: (error as Error).message }] });
    }
  }
  noteRepeats(results);
  return results;
}

/** A tree often has one name in several clusters, and whichever HelmChart is applied last would replace the other. */
function noteRepeats(results: Ported[]): void {
  const drafts = results.flatMap(({ draft }) => draft ?? []);
  const byIdentity = new Map<string, Draft[]>();
  for (const draft of drafts) byIdentity.set(draft.identity, [...(byIdentity.get(draft.identity) ?? []), draft]);
  for (const draft of drafts) {
    const other = byIdentity.get(draft.identity)?.find((each) => each !== draft);
    if (other) draft.warn(`This is from ${draft.place}, and ${other.place} has the same name. Apply only one of them.`);
  }
}

function draftsOf(object: Field, sources: Sources): Draft[] {
  const named = (port: () => Draft[]): Draft[] => {
    if (!object.get('metadata.name').peek()) throw new Error('it has no name. If it is a template, import its output');
    if (object.get('sops').exists) throw new Error('it is encrypted with SOPS. Import the output of `sops decrypt`');
    return port();
  };
  switch (`${groupOf(object)} ${object.get('kind').peek()}`) {
    case 'helm.toolkit.fluxcd.io HelmRelease':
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

function indexOf(sources: Field[]): Sources {
  const index = new Map<string, Field[]>();
  for (const source of sources) {
    const key = `${source.get('kind').peek()} ${source.get('metadata.name').peek()}`;
    index.set(key, [...(index.get(key) ?? []), source]);
  }
  return (kind, name) => index.get(`${kind} ${name}`) ?? [];
}
