/** The versions that a source offers. One read of a repository's index serves all of its charts. */
import { Failure } from '../io/failure.js';
import { Checkout } from './git/checkout.js';
import type { Means } from './means.js';
import { Registry } from './registry.js';
import { readIndex } from './repository-index.js';
import { resolveVersion, type Offer } from './versions.js';

export interface Listing extends Offer {
  /** Whether the newest version says so. Undefined if the source does not tell without a download. */
  isDeprecated?: boolean;
  /** For Git: the commit of each tag. */
  commits?: Map<string, string>;
}

/** Gives the listing of one of the source's charts. */
export type Catalog = (chart: string) => Listing;

/** `charts` are those that the catalog will be asked for. */
export async function catalogOf(means: Means, charts: string[]): Promise<Catalog> {
  const { location } = means.request;
  if (location.kind === 'Repository') return inIndex(means, charts);
  const listing = location.kind === 'Git' ? await inGit(means) : await inRegistry(means);
  return () => listing;
}

/** `helm search` would parse the index once more, and does not say what is deprecated. */
async function inIndex(means: Means, charts: string[]): Promise<Catalog> {
  const entriesOf = await readIndex(means);
  const listings = new Map(
    charts.map((chart): [string, Listing] => {
      const entries = entriesOf(chart);
      const offer = { names: entries.map(({ version }) => version), areTags: false };
      const newest = resolveVersion('', offer);
      return [
        chart,
        { ...offer, isDeprecated: entries.find((each) => each.version === newest)?.deprecated === 'true' },
      ];
    }),
  );
  return (chart) => {
    const listing = listings.get(chart);
    if (!listing?.names.length) throw new Failure(`The source has no chart ${chart}`, 'ChartNotFound');
    return listing;
  };
}

async function inRegistry(means: Means): Promise<Listing> {
  const registry = new Registry(means, means.request.location.chart);
  const offer = { names: await registry.tags(), areTags: true };
  const newest = resolveVersion('', offer);
  return { ...offer, isDeprecated: newest ? await registry.isDeprecated(newest).catch(() => undefined) : undefined };
}

async function inGit(means: Means): Promise<Listing> {
  const commits = await new Checkout(means).tags();
  return { names: [...commits.keys()], areTags: true, commits };
}
