/** Plans the first step of a migration: HelmCharts take the place of HelmReleases, which stay suspended. */
import { lacksNamespace } from '../import/flux.js';
import { reportStrippedAnnotations } from './rewrite/annotations.js';
import { addAccounts, defaultAccountIn } from './rewrite/accounts.js';
import { Converter } from './converter.js';
import { placeholderFor } from './handover.js';
import { isRelease, nameOf } from './kinds.js';
import { Builds } from './kustomize/builds.js';
import { addFluxBuilds } from './kustomize/flux-builds.js';
import { mapsIn } from './kustomize/walk.js';
import { addCorrections, rewriteOverlays, unlistDeletedFiles } from './rewrite/overlays.js';
import type { Context } from './obstacles.js';
import type { Progress } from './progress.js';
import { rewriteReferences } from './rewrite/references.js';
import { planReleases, type Releases } from './releases.js';
import type { Changes } from './repository/changes.js';
import type { Repository } from './repository/repository.js';
import { SourceIndex } from './source-index.js';
import { removeUnusedSources } from './rewrite/unused-sources.js';

export interface Counts {
  migrated: number;
  left: number;
  sources: number;
  accounts: number;
}

export function planMigration(repository: Repository, changes: Changes, progress: Progress): Counts {
  const builds = new Builds(repository);
  const applied = addFluxBuilds(repository, builds);
  const converter = new Converter(new SourceIndex(applied.roots), defaultAccountIn(repository.manifests));
  const context = { repository, builds, converter, finals: new Set([...applied.roots, ...applied.appliers.keys()]) };
  const releases = planReleases(context, progress);

  const left = [...releases.left].filter(([{ file }]) => repository.isInPath(file));
  for (const [manifest, why] of left)
    changes.lose(manifest, `${nameOf(manifest.content)} stays with Flux, because ${why}`);
  for (const patch of applied.unlisted)
    if (repository.isInPath(patch.file))
      changes.lose(patch, 'this is a patch of a HelmRelease, but no kustomization lists it');
  reportUnreachable(repository, changes);
  if (releases.migrated.size === 0) return { migrated: 0, left: left.length, sources: 0, accounts: 0 };

  for (const [manifest, { text, remarks }] of releases.migrated) {
    changes.replace(manifest, `${text}---\n${placeholderFor(manifest.content)}`);
    changes.remarks.push(...remarks.map((remark) => ({ ...remark, place: `${manifest.file}:${manifest.line}` })));
  }
  const sources = removeUnusedSources(context, releases, changes);
  const rewritten = rewriteOverlays(context, releases, changes);
  addCorrections(releases, changes);
  unlistDeletedFiles(context, changes);
  rewriteReferences(repository, releases, changes);
  const accounts = addAccounts(context, applied, releases, changes);
  reportStrippedAnnotations(context, releases, { rewritten, accounts }, changes);
  dropSupersededWarnings(context, releases, changes);
  return { migrated: releases.migrated.size, left: left.length, sources, accounts: accounts.length };
}

/** A command that lacks a namespace is not printed if each overlay gives one, and so has the whole command. */
function dropSupersededWarnings({ converter, finals }: Context, { migrated }: Releases, { remarks }: Changes): void {
  if (!remarks.some(lacksNamespace)) return;
  const applied = [...migrated.values()]
    .flatMap(({ steps }) => steps)
    .filter((step) => finals.has(step.build) && !step.isDeleted);
  const holding = new Set(
    applied.flatMap((step) => converter.convert(step.content, step).remarks.map(({ text }) => text)),
  );
  for (const remark of remarks.splice(0)) if (!lacksNamespace(remark) || holding.has(remark.text)) remarks.push(remark);
}

/** Names the releases that are no document of their own, and the files that may hold some. */
function reportUnreachable(repository: Repository, changes: Changes): void {
  const report = (place: string, text: string): void => void changes.remarks.push({ kind: 'Loss', place, text });
  for (const [file, cause] of repository.unread)
    if (repository.isInPath(file)) report(file, `the file cannot be read: ${cause}`);
  for (const manifest of repository.manifests) {
    const { file, line, text, content, error } = manifest;
    if (!repository.isInPath(file) || isRelease(content) || !/kind["']?: *["']?HelmRelease/.test(text)) continue;
    if (error) report(`${file}:${line}`, `the document is not YAML: ${error}`);
    for (const { map, path } of mapsIn(content)) {
      if (isRelease(map) && map.spec && !path.includes('patch'))
        changes.lose(manifest, `${nameOf(map)} stays with Flux, because it is part of another object`);
    }
  }
}
