/** Writes the translated patches, and keeps the lists of each kustomization right. */
import { isMap, isScalar, type Node, type YAMLMap } from 'yaml';
import { GROUP } from '../../../api/names.js';
import { SOURCE_GROUP } from '../../import/flux-source.js';
import { HANDED_OVER } from '../../import/flux.js';
import type { Content } from '../../input/objects.js';
import { toYaml } from '../../output/yaml.js';
import { groupBy } from '../collections.js';
import { groupOf, isRelease, RELEASE_GROUP } from '../kinds.js';
import { targetOf, type Hit, type Patch, type Step } from '../kustomize/patches.js';
import { matches } from '../kustomize/selector.js';
import type { Context } from '../obstacles.js';
import type { Releases } from '../releases.js';
import type { Changes } from '../repository/changes.js';
import { literal, nodeFrom, textOf } from '../repository/edit.js';
import { listAt, textAt, type Manifest } from '../repository/manifest.js';
import { RESOURCE_LISTS } from '../repository/repository.js';

/** Flux has a kind named HelmChart too, so a target always names the group. */
export const CHARTS = { group: GROUP, kind: 'HelmChart' };
export const BOTH = { group: `${GROUP}|${RELEASE_GROUP}`, kind: 'HelmChart|HelmRelease' };
export const NOT_HANDED_OVER = `!${HANDED_OVER}`;

type Rewrite = (item: Node) => Node[];

/** Call this once the sources that go have been removed, since their patches go with them. Returns the changed patches. */
export function rewriteOverlays({ builds, repository }: Context, releases: Releases, changes: Changes): Set<Patch> {
  const { migrated, translations } = releases;
  const hits = builds.all.flatMap(({ steps }) => steps.flatMap((step) => step.hits.map((hit) => ({ ...hit, step }))));
  const [byDocument, byPatch] = [groupBy(hits, ({ document }) => document), groupBy(hits, ({ patch }) => patch)];
  const isGone = ({ manifest }: Step): boolean => migrated.has(manifest) || changes.isRemoved(manifest);

  const inlineTexts = new Map<Manifest, string>();

  for (const [document, all] of byDocument) {
    const translation = translations.get(document);
    for (const remark of translation?.remarks ?? [])
      changes.remarks.push({ ...remark, place: all[0]?.patch.file ?? document.file });
    // A target of any kind may select objects that the migration does not follow.
    const isShared = all.some(
      ({ step, patch }) =>
        !isGone(step) || patch.site.mayBeForeign || (isForAnyKind(patch) && !isRelease(document.content)),
    );
    if (isShared || all.some(({ patch }) => repository.whyNotWritable(patch.site.manifest.file))) continue;
    if (all[0]?.patch.file) changes.replace(document, translation?.text ?? '');
    inlineTexts.set(document, translation?.text ?? '');
  }

  const rewriteOf = (patch: Patch): Rewrite | undefined => {
    const reached = byPatch.get(patch) ?? [];
    const documents = patch.documents.filter(({ content }) => content !== undefined);
    const isRewritten = documents.some((document) => inlineTexts.has(document));
    const isTranslated = reached.some(({ step }) => migrated.has(step.manifest));
    if (!isRewritten) {
      const { target = {}, site } = patch;
      const isForFluxCharts = reached.length > 0 && target.kind === 'HelmChart' && !target.group;
      if (isForFluxCharts && repository.isInPath(site.manifest.file))
        return (item) => [withTarget(item, { group: SOURCE_GROUP })];
      if (!isTranslated) return undefined;
      // Such a patch changes only metadata, and reaches a HelmChart as it did the HelmRelease.
      if (isForAnyKind(patch) && !documents.some(({ text }) => /\bspec\b/.test(text))) return undefined;
      if (isForAnyKind(patch) && !target.kind && !target.group && !documents.some(fitsOnlyReleases))
        changes.lose(
          site.manifest,
          "a patch here targets any kind, and now reaches only Flux's: give any other its own patch",
        );
    }
    const text = patch.documents
      .map((each) => ({ ...each, text: inlineTexts.get(each) ?? each.text }))
      .filter((each) => each.text);
    const isEmpty = text.every(({ content }) => content === undefined);
    const added = documents.flatMap((document) => {
      const { text = '', forBoth = '' } = translations.get(document) ?? {};
      const target = patch.target ?? targetOf(document.content);
      return [
        ...(text && !isRewritten ? [itemFor(target, CHARTS, text)] : []),
        ...(forBoth ? [itemFor(target, BOTH, forBoth)] : []),
      ];
    });
    const isListOfTexts = patch.site.path.at(-1) !== 'patches';
    if (isListOfTexts && added.length > 0) changes.edit(patch.site.manifest, { path: ['patches'], append: added });
    return (item) => {
      const joined = literal(text.map((each) => each.separator + each.text).join(''));
      if (isRewritten && !patch.file && isMap(item)) item.set('patch', joined);
      if (isRewritten && documents.some((each) => translations.has(each)))
        withTarget(item, { ...CHARTS, ...(patch.target?.version ? { version: 'v1' } : {}) });
      else if (isTranslated) withTarget(item, sparingPlaceholders(patch, reached));
      const own = isScalar(item) && !patch.file ? joined : item;
      return [...(isEmpty ? [] : [own]), ...(isListOfTexts ? [] : added.map(nodeFrom))];
    };
  };

  const rewritten = new Set<Patch>();
  for (const [site, patches] of groupBy(builds.patches, (patch) => patch.site)) {
    const rewrites = patches.map(rewriteOf);
    patches.filter(({ index }) => rewrites[index]).forEach((patch) => rewritten.add(patch));
    if (rewrites.some(Boolean))
      changes.edit(site.manifest, { path: site.path, replace: (item, index) => rewrites[index]?.(item) ?? [item] });
    const isUnused = (patch: Patch): boolean => !rewrites[patch.index] && !byPatch.has(patch) && aimsAtReleases(patch);
    if (repository.isInPath(site.manifest.file) && patches.some(isUnused))
      changes.lose(site.manifest, 'a patch here targets HelmReleases, but reaches none in this repository');
  }
  return rewritten;
}

export function addCorrections({ corrections }: Releases, changes: Changes): void {
  for (const [{ manifest, path }, { items, remarks }] of corrections) {
    if (items.length > 0) changes.edit(manifest, { path, append: items });
    for (const { kind, text } of remarks) {
      if (kind === 'Loss') changes.lose(manifest, text);
      else changes.remarks.push({ kind, text, place: manifest.file });
    }
  }
}

export function unlistDeletedFiles(
  { builds, repository }: Pick<Context, 'builds' | 'repository'>,
  changes: Changes,
): void {
  for (const [kustomization, folder] of builds.kustomizations) {
    const isDeleted = (entry: unknown): boolean => changes.isDeleted(repository.resolve(folder, String(entry)) ?? '');
    for (const key of RESOURCE_LISTS) {
      const entries = listAt(kustomization.content, key);
      const replace = (item: Node, index: number): Node[] => (isDeleted(entries[index]) ? [] : [item]);
      if (entries.some(isDeleted)) changes.edit(kustomization, { path: [key], replace });
    }
  }
}

function aimsAtReleases({ target, documents }: Patch): boolean {
  if (!target) return documents.some(({ content }) => isRelease(content));
  const kind = textAt(target, 'kind');
  return !!kind && matches(kind, 'HelmRelease') && !matches(kind, 'HelmChart');
}

function itemFor(target: Content, kinds: Content, patch: string): string {
  const item = nodeFrom(toYaml({ target: { ...target, version: undefined, ...kinds } })) as YAMLMap;
  item.set('patch', literal(patch));
  return textOf(item);
}

/** A JSON patch fails on an object that lacks the parent of its path, so this one has reached no other kind. */
function fitsOnlyReleases({ content }: Manifest): boolean {
  const isInRelease = (operation: unknown): boolean =>
    /^\/spec\/(chart|chartRef|values|install|upgrade)\//.test(textAt(operation, 'path') ?? '');
  return Array.isArray(content) && content.some(isInRelease);
}

function isForAnyKind({ target }: Patch): boolean {
  const fits = (kind: string): boolean => matches(textAt(target, 'kind'), kind);
  return !!target && fits('HelmRelease') && fits('HelmChart') && matches(textAt(target, 'group'), GROUP);
}

/** A field without a value is removed. */
export function withTarget(item: Node, fields: Content): Node {
  const target = isMap(item) ? item.get('target', true) : undefined;
  if (!isMap(target)) return item;
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) target.delete(key);
    else target.set(key, value);
  }
  return item;
}

/** A patch that stays for other objects must not reach a HelmChart, nor resume a suspended HelmRelease. */
function sparingPlaceholders(patch: Patch, reached: Hit[]): Content {
  const selectors = [textAt(patch.target, 'annotationSelector'), NOT_HANDED_OVER].filter(Boolean);
  const groups = [...new Set(reached.map(({ before }) => groupOf(before)))];
  return { annotationSelector: selectors.join(','), ...(isForAnyKind(patch) && { group: groups.join('|') }) };
}
