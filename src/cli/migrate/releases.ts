/** Decides which releases are migrated, and what becomes of their patches. */
import { groupBy } from './collections.js';
import { correctionsFor, type Outcome } from './corrections.js';
import { isRelease } from './kinds.js';
import type { Build, Hit, Step } from './kustomize/patches.js';
import { checkStep, type Context } from './obstacles.js';
import type { Progress } from './progress.js';
import type { Manifest } from './repository/manifest.js';
import type { Remark } from '../import/draft.js';
import { patchedSpec, translate, type Translation } from './translate.js';

export interface Releases {
  /** The HelmChart of each release that is migrated, with the release's steps through all builds. */
  migrated: Map<Manifest, { text: string; remarks: Remark[]; steps: Step[] }>;
  /** Why each other release stays with Flux. */
  left: Map<Manifest, string>;
  translations: Map<Manifest, Translation>;
  /** The patches to add to each build. */
  corrections: Map<Build, string[]>;
}

export function planReleases(context: Context, progress: Progress): Releases {
  const { builds, converter } = context;
  const releases: Releases = { migrated: new Map(), left: new Map(), translations: new Map(), corrections: new Map() };
  const all = groupBy(
    builds.all.flatMap(({ steps }) => steps).filter(({ content }) => isRelease(content)),
    ({ manifest }) => manifest,
  );
  for (const [manifest, steps] of all) {
    progress('Importing releases', releases.migrated.size + releases.left.size, all.size);
    try {
      for (const step of steps) {
        checkStep(step, context);
        for (const content of [step.content, ...step.hits.flatMap(({ before, after }) => [before, after])])
          converter.convert(content, step);
      }
      const draft = converter.draft(steps[0] as Step);
      // A substring keeps its whole source string in memory, and a clone does not.
      releases.migrated.set(manifest, { ...structuredClone({ text: String(draft), remarks: draft.remarks }), steps });
    } catch (error) {
      releases.left.set(manifest, (error as Error).message);
    }
  }
  // A release that is left changes what a shared patch has to do, so the patches are planned again.
  for (let count = -1; count !== releases.left.size;) {
    count = releases.left.size;
    planPatches(releases, [...all.values()].flat(), context, progress);
  }
  return releases;
}

function planPatches(releases: Releases, steps: Step[], context: Context, progress: Progress): void {
  const { migrated, left, translations, corrections } = releases;
  const { converter, repository } = context;
  const leave = (those: Step[], why: string): void => {
    for (const { manifest } of those) if (migrated.delete(manifest)) left.set(manifest, why);
  };
  const isMigrated = ({ manifest }: Step): boolean => migrated.has(manifest);
  translations.clear();
  corrections.clear();

  const hits = steps.flatMap((step) => step.hits.map((hit): Hit & { step: Step } => ({ ...hit, step })));
  const byDocument = groupBy(hits, ({ document }) => document);
  for (const [document, all] of byDocument) {
    progress('Translating patches', translations.size, byDocument.size);
    const own = all.filter(({ step }) => isMigrated(step));
    const reached = own.map(({ step }) => step);
    if (own.length === 0) continue;
    try {
      if (own.length < all.length && all.some(({ patch }) => !patch.target))
        throw new Error('it is also for a release that stays with Flux');
      const effects = own.map(({ step, before, after }) => ({
        release: before,
        before: converter.convert(before, step),
        after: converter.convert(after, step),
      }));
      translations.set(document, translate(document, effects));
    } catch (error) {
      leave(reached, `its patch in ${document.file} cannot be rewritten: ${(error as Error).message}`);
    }
  }

  const surviving = steps.filter((step) => isMigrated(step) && !step.isDeleted);
  const byList = groupBy(
    surviving,
    ({ build }) => build.site?.manifest.file + JSON.stringify([build.site?.manifest.line, build.site?.path]),
  );
  for (const group of byList.values()) {
    const { build } = group[0] as Step;
    const outcomes = group.flatMap((step): Outcome[] => {
      const first = migrated.get(step.manifest)?.steps[0];
      if (!first) return [];
      const start = step.previous
        ? converter.convert(step.previous.content, step.previous)
        : converter.convert(step.manifest.content, first);
      let actual: Outcome['actual'] | undefined = start.spec;
      for (const { document, before } of step.hits)
        actual &&= patchedSpec(actual, translations.get(document)?.content, before);
      if (actual) return [{ step, actual, wanted: converter.convert(step.content, step).spec }];
      leave([step], `its patches in ${build.site?.manifest.file} would fail on a HelmChart`);
      return [];
    });
    const isPatched = (each: Build): boolean => each.steps.some((step) => step.hits.length > 0);
    // A Flux Kustomization gets no first patch, which a parent might replace, for its namespace alone.
    if (!build.site || !(build.kustomization || [...new Set(group.map((step) => step.build))].some(isPatched)))
      continue;
    const { file } = build.site.manifest;
    const refusal = repository.whyNotWritable(file);
    if (refusal)
      leave(
        outcomes.filter((each) => correctionsFor([each]).items.length > 0).map(({ step }) => step),
        refusal,
      );
    const { items, conflicts } = correctionsFor(outcomes);
    leave(conflicts, `the patches in ${file} mean something else for another release of the same name`);
    if (items.length > 0) corrections.set(build, items);
  }
}
