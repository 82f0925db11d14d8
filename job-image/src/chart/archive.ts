/** What the runner reads in a chart's archive. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { FAILSAFE_SCHEMA, loadAll } from 'js-yaml';
import { Parser } from 'tar/parse';
import { Failure } from '../io/failure.js';
import { objectsIn, type ManifestObject } from '../objects/manifest.js';

/** By path in the chart. A subchart that is an archive is listed as a folder. */
export type ChartFiles = Map<string, Buffer>;

const CRD_FILE = /^(charts\/[^/]+\/)*crds\/.+\.(ya?ml|json)$/i;
const SUBCHART = /^(charts\/[^/]+\/)*charts\/[^/]+\.tgz$/;
/** These say which subcharts are enabled. */
const SETTINGS = /^(charts\/[^/]+\/)*(Chart|requirements|values)\.yaml$/;
const TEMPLATE = /^(charts\/[^/]+\/)*templates\//;

export async function filesIn(archive: Buffer): Promise<ChartFiles> {
  const entries: [string, Promise<Buffer>][] = [];
  const parser = new Parser({
    onReadEntry: (entry) => {
      // Helm drops the first folder, whatever it is called.
      const path = entry.path.split(/[/\\]/).slice(1).join('/');
      if (entry.type !== 'Directory') entries.push([path, entry.concat()]);
      else entry.resume();
    },
  });
  const ended = once(parser, 'end');
  parser.end(archive);
  await ended;

  const files: ChartFiles = new Map();
  for (const [path, content] of entries) {
    if (!SUBCHART.test(path)) files.set(path, await content);
    else for (const [inner, file] of await filesIn(await content)) files.set(`${path}.d/${inner}`, file);
  }
  return files;
}

/** Leaves out the templates, and whatever else has no say in which CRDs the chart ships. */
export function withOnlyCrds(files: ChartFiles): ChartFiles {
  return new Map([...files].filter(([path]) => CRD_FILE.test(path) || SETTINGS.test(path)));
}

export function templatesMention(files: ChartFiles, words: RegExp): boolean {
  return [...files].some(([path, content]) => TEMPLATE.test(path) && words.test(content.toString()));
}

/** Unlike the archive's digest, this stays the same when the chart is packed again. */
export function contentDigestOf(files: ChartFiles): string {
  const hash = createHash('sha256');
  const filled = [...files].filter(([, content]) => content.length > 0);
  for (const [path, content] of filled.sort(([a], [b]) => (a < b ? -1 : 1)))
    hash.update(`${path}\0${content.length}\0`).update(content);
  return hash.digest('hex').slice(0, 32);
}

interface ChartMetadata {
  name: string;
  version: string;
  appVersion?: string;
}

export function metadataIn(files: ChartFiles): ChartMetadata {
  const text = files.get('Chart.yaml')?.toString();
  if (!text) throw new Failure('The source did not give a chart archive with a Chart.yaml', 'SourceUnavailable');
  // As text, so that the version 1.10 is not read as 1.1.
  const [{ name, version, appVersion }] = loadAll(text, null, { schema: FAILSAFE_SCHEMA, json: true }) as [
    ChartMetadata,
  ];
  return { name, version, ...(appVersion && { appVersion }) };
}

/** With those of every subchart, whether the values enable it or not. Throws if a file is not YAML. */
export function crdsIn(files: ChartFiles): ManifestObject[] {
  return [...files].flatMap(([path, content]) => (CRD_FILE.test(path) ? objectsIn(content.toString()) : []));
}

/** Passes over a file that is not YAML. Helm minds that only if it has to install it. */
export function readableCrdsIn(files: ChartFiles): ManifestObject[] {
  return [...files].flatMap((file) => {
    try {
      return crdsIn(new Map([file]));
    } catch {
      return [];
    }
  });
}

export function hasCrds(files: ChartFiles): boolean {
  return [...files.keys()].some((path) => CRD_FILE.test(path));
}

export function hasSubchartCrds(files: ChartFiles): boolean {
  return [...files.keys()].some((path) => path.startsWith('charts/') && CRD_FILE.test(path));
}
