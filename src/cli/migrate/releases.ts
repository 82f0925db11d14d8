/** Decides which releases are migrated, and what becomes of their patches. */
import type { Remark } from '../import/draft.js';
import type { Content } from '../input/objects.js';
import { groupBy } from './collections.js';
import { correctionsFor, type Corrections, type Outcome } from './corrections.js';
import { isRelease } from './kinds.js';
import type { Build, Site, Step } from './kustomize/patches.js';
import { checkStep, type Context } from './obstacles.js';
import type { Progress } from './progress.js';
import type { Manifest } from './repository/manifest.js';

import { patchedSpec, translate, type Translation } from './translate.js';

export interface Releases {
  /** The HelmChart of each release that is migrated, with the release's steps through all builds. */
  migrated: Map<Manifest, { text: string; remarks: Remark[]; steps: Step[] }>;
  /** Why each other release stays with Flux. */
  left: Map<Manifest, string>;
  translations: Map<Manifest, Translation>;
  /** The patches to add to each build. */
  corrections: Map<Site, Corrections>;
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
      for (const step of steps) checkImportable(step, context);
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
    const steps = [...all.values()].flat();
    translatePatches(releases, steps, context, progress);
    correctBuilds(releases, steps, context);
  }
  return releases;
}

/** Throws unless the release can be imported before and after each patch of the step. */
function checkImportable(step: Step, context: Context): void {
  checkStep(step, context);
  for (const content of [step.content, ...step.hits.flatMap(({ before, after }) => [before, after])])
    context.converter.convert(content, step);
}

function leave({ migrated, left }: Releases, steps: Step[], why: string): void {
  for (const { manifest } of steps) if (migrated.delete(manifest)) left.set(manifest, why);
}

function translatePatches(releases: Releases, steps: Step[], { converter }: Context, progress: Progress): void {
  const { migrated, translations } = releases;
  const hits = steps.flatMap((step) => step.hits.map((hit) => ({ ...hit, step })));
  const byDocument = groupBy(hits, ({ document }) => document);
  translations.clear();
  for (const [document, all] of byDocument) {
    progress('Translating patches', translations.size, byDocument.size);
    const own = all.filter(({ step }) => migrated.has(step.manifest));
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
      const why = `its patch in ${document.file} cannot be rewritten: ${(error as Error).message}`;
      leave(
        releases,
        own.map(({ step }) => step),
        why,
      );
    }
  }
}

function correctBuilds(releases: Releases, steps: Step[], context: Context): void {
  releases.corrections.clear();
  const surviving = steps.filter((step) => releases.migrated.has(step.manifest) && !step.isDeleted);
  for (const [site, group] of groupBy(surviving, ({ build }) => build.site)) {
    // A Flux Kustomization gets no first patch, which a parent might replace, for its namespace alone.
    const isPatched = ({ kustomization, steps }: Build): boolean =>
      !!kustomization || steps.some(({ hits }) => hits.length > 0);
    if (!site || ![...new Set(group.map(({ build }) => build))].some(isPatched)) continue;
    const { file } = site.manifest;
    const outcomes = group.flatMap((step) => outcomeOf(step, releases, context) ?? []);
    const corrections = correctionsFor(outcomes);
    const refusal = context.repository.whyNotWritable(file);
    const needy = refusal ? outcomes.filter((each) => correctionsFor([each]).items.length > 0) : [];
    if (refusal)
      leave(
        releases,
        needy.map(({ step }) => step),
        refusal,
      );
    leave(
      releases,
      corrections.conflicts,
      `the patches in ${file} mean something else for another release of the same name`,
    );
    releases.corrections.set(site, corrections);
  }
}

/** Replays a step on the HelmChart, with the translated patches. */
function outcomeOf(step: Step, releases: Releases, { converter }: Context): Outcome | undefined {
  const { previous, manifest, hits, build } = step;
  const first = releases.migrated.get(manifest)?.steps[0];
  if (!first) return undefined;
  const start = converter.convert((previous ?? manifest).content, previous ?? first);
  const actual = hits.reduce<Content | undefined>(
    (spec, { document, before }) => spec && patchedSpec(spec, releases.translations.get(document)?.content, before),
    start.spec,
  );
  if (!actual)
    return void leave(releases, [step], `its patches in ${build.site?.manifest.file} would fail on a HelmChart`);
  const { spec: wanted, remarks } = converter.convert(step.content, step);
  const known = [start, ...hits.flatMap(({ document }) => releases.translations.get(document) ?? [])];
  const texts = new Set(known.flatMap((each) => each.remarks.map(({ text }) => text)));
  return { step, actual, wanted, remarks: remarks.filter(({ text }) => !texts.has(text)) };
}
