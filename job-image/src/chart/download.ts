/** Has Helm put a chart's archive where the runner can read it. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { during, Failure } from '../io/failure.js';
import type { Helm } from '../helm/process.js';
import { withScratchFolder } from '../io/scratch.js';
import { filesIn, type ChartFiles } from './archive.js';

/** The variable that makes Helm keep what it downloads in this folder. */
export function cacheIn(helm: Helm, folder: string): NodeJS.ProcessEnv {
  return { [helm.isVersion4 ? 'HELM_CONTENT_CACHE' : 'HELM_REPOSITORY_CACHE']: folder };
}

/** Helm may leave a provenance file, a repository's index and its list of charts beside the archive. */
export function findArchiveIn(folder: string): string | undefined {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .find((path) => statSync(path).isFile() && !/-(index\.yaml|charts\.txt)$|\.prov$/.test(path));
}

export function archiveIn(folder: string): string {
  const archive = findArchiveIn(folder);
  if (!archive) throw new Failure('This Helm keeps its downloads where the runner cannot find them', 'Unsupported');
  return archive;
}

export function unpacked(archive: Buffer): Promise<ChartFiles> {
  return filesIn(archive).catch((error: Error) => {
    throw new Failure(`The chart's archive cannot be read: ${error.message}`, 'SourceUnavailable');
  });
}

/** The files that Helm takes from a chart's folder. */
export function packaged(helm: Helm, chart: string): Promise<ChartFiles> {
  return withScratchFolder([], async (folder) => {
    await during('render', helm.read(['package', chart, `--destination=${folder}`]));
    return unpacked(readFileSync(archiveIn(folder)));
  });
}
