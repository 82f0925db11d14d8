/**
 * Translates one patch of HelmReleases. Each release that it reaches is imported before and after it, and the new
 * patch has the changes that are right for all of them. What is right only for some is left to `corrections.ts`.
 */
import { isDeepStrictEqual } from 'node:util';
import { isSeq, type Node } from 'yaml';
import { readYaml } from '../../api/syntax/yaml.js';
import { commentLinesOf, Draft, type Remark } from '../import/draft.js';
import { isMap, type Content } from '../input/objects.js';
import { toYaml } from '../output/yaml.js';
import type { Converted } from './converter.js';
import { nameOf } from './kinds.js';
import { difference, isDeletion, merged, withOperations } from './kustomize/merge.js';
import { nodeFrom, textOf } from './repository/edit.js';
import { fieldOf, mapAt, textAt, valueAt, type Manifest } from './repository/manifest.js';

/** The fields of a HelmChart that a HelmRelease has under another name. */
const ORIGINS: Record<string, string> = { chart: 'chart.spec.chart', version: 'chart.spec.version', ignore: 'suspend' };
const PORTABLE = /^\/(spec\/values(\/|$)|metadata\/(labels|annotations))/;
const IDENTITY = /^\/metadata\/name(space)?$/;

export interface Effect {
  release: Content;
  before: Converted;
  after: Converted;
}

export interface Translation {
  /** The patch for HelmCharts. It is empty if there is nothing left to do. */
  text: string;
  content: unknown;
  /** A patch that deletes or renames, which has to reach the suspended HelmRelease too. */
  forBoth?: string;
  remarks: Converted['remarks'];
}

export function translate(patch: Manifest, effects: Effect[]): Translation {
  const fresh = effects.flatMap(({ before, after }) =>
    after.remarks.filter(({ text }) => !before.remarks.some((old) => old.text === text)),
  );
  const remarks = [...new Map(fresh.map((remark) => [remark.text, remark])).values()];
  if (isDeletion(patch.content)) return { text: '', content: {}, forBoth: patch.text, remarks: [] };
  const { text, forBoth } = Array.isArray(patch.content)
    ? translateOperations(patch, patch.content, effects)
    : { text: translateMerge(patch, effects), forBoth: undefined };
  return { text: text && commentsFor(remarks) + text, content: readYaml(text), forBoth, remarks };
}

export function commentsFor(remarks: Omit<Remark, 'place'>[]): string {
  return remarks.flatMap((remark) => commentLinesOf(remark).map((line) => `#${line}\n`)).join('');
}

/** Applies a translated patch to the spec of a HelmChart. Returns nothing if it fails. */
export function patchedSpec(spec: Content, patch: unknown, release: Content): Content | undefined {
  if (!Array.isArray(patch)) return merged(spec, mapAt(patch, 'spec')) as Content;
  return withOperations({ metadata: release.metadata, spec }, patch)?.spec as Content | undefined;
}

function translateMerge(patch: Manifest, effects: Effect[]): string {
  const field = fieldOf(patch);
  const draft = new Draft(field);
  const originOf = (key: string): string => `spec.${ORIGINS[key] ?? key}`;
  // A patch that repeats a value of its base still pins it, so that a later change of the base does not get through.
  const repeated = Object.entries(effects[0]?.after.spec ?? {}).filter(
    ([key]) => key !== 'values' && valueAt(patch.content, originOf(key)) !== undefined,
  );
  const pinned = repeated.map(([key, value]): [string, unknown] => {
    const own = valueAt(patch.content, originOf(key));
    return [key, isMap(value) ? own : value];
  });
  // Renovate updates a version only beside its repository, which the patch had named as its source.
  const repo = effects[0]?.after.spec.repo;
  if (repo && ['version', 'sourceRef.name'].every((key) => textAt(patch.content, `spec.chart.spec.${key}`)))
    pinned.push(['repo', repo]);
  const isRight = ([key, value]: [string, unknown]): boolean =>
    effects.every(({ before, after }) =>
      isDeepStrictEqual(value === null ? undefined : merged(before.spec[key], value), after.spec[key]),
    );
  for (const [key, value] of new Map([...changesIn(effects).filter(isRight), ...pinned.filter(isRight)])) {
    const origin = field.get(originOf(key));
    const isSame = isDeepStrictEqual(valueAt(patch.content, originOf(key)), value);
    draft.set(key, (isSame && origin.take()) || (Array.isArray(value) ? nodeFrom(toYaml(value)) : value), origin);
  }
  draft.copy('values', field.get('spec.values'));
  return String(draft);
}

function translateOperations(
  patch: Manifest,
  operations: unknown[],
  effects: Effect[],
): Pick<Translation, 'text' | 'forBoth'> {
  const list = nodeFrom(patch.text);
  if (!isSeq<Node>(list)) throw new Error('its patch is no list');
  const items = list.items;
  const indexesOf = (pattern: RegExp): number[] =>
    [...operations.keys()].filter((index) =>
      [textAt(operations[index], 'path') ?? '', textAt(operations[index], 'from')].every(
        (path) => path === undefined || pattern.test(path),
      ),
    );
  const written = (indexes: number[], more: object[] = []): string => {
    list.items = [...indexes.flatMap((index) => items[index] ?? []), ...more.map((each) => nodeFrom(toYaml(each)))];
    return list.items.length > 0 ? textOf(list) : '';
  };
  const portable = indexesOf(PORTABLE);
  const kept = portable.map((index) => operations[index]);
  const applies = effects.every(({ before, release }) => patchedSpec(before.spec, kept, release));
  const added = [...new Set(changesIn(effects).map(([key]) => key))].flatMap((key): object[] => {
    const [path, value] = [`/spec/${key}`, effects[0]?.after.spec[key]];
    if (!effects.every(({ after }) => isDeepStrictEqual(after.spec[key], value))) return [];
    if (value !== undefined) return [{ op: 'add', path, value }];
    return effects.every(({ before }) => key in before.spec) ? [{ op: 'remove', path }] : [];
  });
  const forMetadata = portable.filter((index) => textAt(operations[index], 'path')?.startsWith('/metadata'));
  return { text: written(applies ? portable : forMetadata, added), forBoth: written(indexesOf(IDENTITY)) || undefined };
}

/** Lists each different change that the patch makes to a field, apart from the values. */
function changesIn(effects: Effect[]): [string, unknown][] {
  // A patch for many releases must not replace the text of one that is added later.
  const isForOne = new Set(effects.map(({ release }) => nameOf(release))).size === 1;
  const ignored = { values: null, ...(!isForOne && { valuesContent: null }) };
  const changes = effects.flatMap(({ before, after }) =>
    Object.entries(difference({ ...before.spec, ...ignored }, { ...after.spec, ...ignored })),
  );
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}
