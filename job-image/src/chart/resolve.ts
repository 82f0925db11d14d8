/** Turns a range, or a tag that is no version, into what names one chart to Helm. */
import type { ChartLocation } from '../../../src/api/runner/request.js';
import { EXACT_VERSION } from '../../../src/api/syntax/version.js';
import { Failure } from '../io/failure.js';
import type { Means } from './means.js';
import { referenceIn, Registry } from './registry.js';
import { versionsInIndex } from './repository-index.js';
import { resolveVersion, type Offer } from './versions.js';

/** `location.version` is the spec's range, or the version that this has led to before. Git has its own list, of refs. */
export async function resolved(means: Means, location: ChartLocation): Promise<ChartLocation> {
  const { kind, version: wanted = '' } = location;
  const { range } = means.request.source;
  if (kind === 'Registry') return inRegistry(means, location);
  if (!['Repository', 'Alias'].includes(kind) || range === undefined || wanted !== range) return location;
  const offer = { names: await versionsInIndex(means, location), areTags: false };
  return { ...location, version: resolveVersion(wanted, offer) ?? noMatch(location, offer) };
}

async function inRegistry(means: Means, location: ChartLocation): Promise<ChartLocation> {
  const { range } = means.request.source;
  const { version: wanted = '' } = location;
  const { name, tag: written, digest } = referenceIn(location.chart);
  const registry = new Registry(means, location.chart);
  if (digest || (range === undefined && (!written || EXACT_VERSION.test(written)))) return location;

  const offer = { names: written ? [written] : await registry.tags(), areTags: true };
  // A tag that is no version need not be that of the chart which it has led to.
  const isOnlyATag = (tag = ''): boolean => !EXACT_VERSION.test(tag) && offer.names.includes(tag);
  const tag =
    written ?? resolveVersion(wanted, offer) ?? (isOnlyATag(range) ? range : undefined) ?? noMatch(location, offer);
  return isOnlyATag(tag)
    ? { ...location, chart: `${name}@${await registry.digestOf(tag)}`, version: undefined }
    : { ...location, version: tag };
}

function noMatch({ chart, version }: ChartLocation, { names }: Offer): never {
  const message =
    names.length > 0
      ? `The source has no version of the chart ${chart} that matches "${version || '*'}"`
      : `The source has no chart ${chart}`;
  throw new Failure(message, 'ChartNotFound');
}
