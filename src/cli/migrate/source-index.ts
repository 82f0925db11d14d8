/** Finds the source that a release has in a build. */
import { isDeepStrictEqual } from 'node:util';
import type { SourceRef } from '../import/flux-source.js';
import { groupBy } from './collections.js';
import { isSource, kindOf, namespaceOf } from './kinds.js';
import type { Build, Step } from './kustomize/patches.js';
import { mapAt } from './repository/manifest.js';

type Index = Map<string, { step: Step }[]>;

export interface Found {
  source: Step;
  /** Another source that fits as well, and says something else. */
  rival?: Step;
}

export class SourceIndex {
  readonly #everywhere: Index;
  readonly #byBuild = new Map<Build, Index>();

  constructor(roots: Build[]) {
    this.#everywhere = indexOf(roots.flatMap(({ steps }) => steps));
  }

  /** Prefers the build's own source, and then that of the build whose path has most in common with it. */
  find({ kind, name, namespace }: SourceRef, release: Step): Found {
    const build = homeOf(release);
    if (!this.#byBuild.has(build)) this.#byBuild.set(build, indexOf(build.steps));
    const named = (index?: Index): Step[] => (index?.get(`${kind} ${name}`) ?? []).map(({ step }) => step);
    const fits = (source: Step): boolean => {
      const own = namespaceOf(source.content);
      return !namespace || !own || own === namespace || (own + namespace).includes('${');
    };
    const inBuild = named(this.#byBuild.get(build)).filter(fits);
    const candidates = inBuild.length > 0 ? inBuild : named(this.#everywhere).filter(fits);
    const nearness = (source: Step): number =>
      1000 * sharedNames(source.build.folder, build.folder) +
      (source.manifest.file === release.manifest.file
        ? 500
        : 2 * sharedNames(source.manifest.file, release.manifest.file)) +
      Number(namespaceOf(source.content) === namespace);
    const ranked = candidates.map((source) => ({ source, rank: nearness(source) })).sort((a, b) => b.rank - a.rank);
    const [best] = ranked;
    if (!best) throw new Error(`its source, ${kind} ${[namespace, name].filter(Boolean).join('/')}, was not found`);
    const tied = ranked.filter(({ rank }) => rank === best.rank).map(({ source }) => source);
    // Among equals, a base gets the source as it is written, and not as one of the overlays has patched it.
    const source = tied.find((each) => isUnpatched(each)) ?? best.source;
    return { source, rival: tied.find((each) => !isDeepStrictEqual(essenceOf(each), essenceOf(source))) };
  }
}

export function isUnpatched({ content, manifest }: Step): boolean {
  return isDeepStrictEqual(content.spec, mapAt(manifest.content, 'spec'));
}

/** A list of patches that may reach any release joins builds that have nothing to do with each other. */
function homeOf(step: Step): Build {
  const { build, previous } = step;
  const isJoined = !!build.site && !build.kustomization && build.includes.length > 1;
  return isJoined && previous ? previous.build : build;
}

function indexOf(steps: Step[]): Index {
  const sources = steps.filter(({ content, isDeleted }) => isSource(content) && !isDeleted);
  const entries = sources.flatMap((step) =>
    step.names.map((name) => ({ key: `${kindOf(step.content)} ${name}`, step })),
  );
  return groupBy(entries, ({ key }) => key);
}

function essenceOf({ content }: Step): unknown {
  return { ...mapAt(content, 'spec'), interval: undefined, timeout: undefined };
}

function sharedNames(a: string, b: string): number {
  const names = new Set(a.split('/'));
  return new Set(b.split('/').filter((name) => names.has(name))).size;
}
