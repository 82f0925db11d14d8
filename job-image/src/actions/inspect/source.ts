/** Questions to a chart's source, which need no cluster. What they throw is redacted. */
import { FOLDER, type UpgradeRequest } from '../../../../src/api/runner/request.js';
import type { ChartFiles } from '../../chart/archive.js';
import type { Catalog } from '../../chart/catalog.js';
import type { Means } from '../../chart/means.js';
import { Source } from '../../chart/source.js';
import { Scratch } from '../../io/scratch.js';
import { meansOf, releaseContextOf, type World } from '../world.js';

/** Reads the source that the request names, for these of its charts. */
export async function readCatalog(request: UpgradeRequest, world: World, charts: string[]): Promise<Catalog> {
  const { catalogOf } = await import('../../chart/catalog.js');
  return withMeans(request, world, (means) => catalogOf(means, charts));
}

export function fetchChartFiles(request: UpgradeRequest, world: World): Promise<ChartFiles> {
  return withMeans(request, world, async (means) => (await new Source(means).fetch()).files);
}

async function withMeans<T>(request: UpgradeRequest, world: World, work: (means: Means) => Promise<T>): Promise<T> {
  const context = releaseContextOf({ ...request, action: 'Plan' as const }, world);
  const scratch = new Scratch();
  try {
    await context.log.hideSecretsIn((world.root ?? '') + FOLDER.secrets);
    return await work(meansOf(context, world, scratch));
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- The cause is not redacted.
    throw new Error(context.log.redact((error as Error).message));
  } finally {
    scratch.remove();
  }
}
