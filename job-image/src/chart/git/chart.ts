/** Makes a chart of a folder in a Git repository. */
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isMap, parseDocument, Scalar } from 'yaml';
import { contentDigestOf, metadataIn, type ChartFiles } from '../archive.js';
import { packaged } from '../download.js';
import { annotationsOf, type Origin } from '../origin.js';
import type { Chart, Means } from '../means.js';
import { noValuesFile } from '../values-files.js';
import { Failure } from '../../io/failure.js';
import { checkOut } from './checkout.js';
import { buildDependencies } from './dependencies.js';
import { within } from './paths.js';

/** Helm writes one with the time in it, if the repository has none. The subcharts say all that it does. */
const LOCK = /(^|\/)(Chart|requirements)\.lock$/;

/** `deployed` may know the tag of a commit that has lost it since. */
export async function chartFromGit(means: Means, ref: string, deployed?: Origin): Promise<Chart> {
  const { helm, request } = means;
  const { chart } = request.location;
  const { folder, commit, tag } = await checkOut(means, ref);
  const repository = { folder, name: 'repository' } as const;
  const path = within(repository, resolve(folder, chart), 'spec.chart');
  if (!path || !existsSync(join(path, 'Chart.yaml')))
    throw new Failure(`Commit ${commit} has no ${join(chart, 'Chart.yaml')}`, 'ChartNotFound');
  await buildDependencies({ means, repository }, path);

  // From the checkout, since .helmignore may keep them out of the archive.
  const valuesFiles = (request.options.valuesFiles ?? []).map((name, index) => {
    const file = within({ folder: path, name: 'chart' }, resolve(path, name), `spec.valuesFiles[${index}]`);
    if (!file || !statSync(file).isFile()) throw noValuesFile(name, index);
    return readFileSync(file);
  });
  const files = await packaged(helm, path);
  const content = digestOf(files, valuesFiles);
  const knownTag = deployed?.commit === commit ? deployed.tag : undefined;
  const origin = { ...metadataIn(files), commit, tag: tag ?? knownTag, content };
  annotate(join(path, 'Chart.yaml'), annotationsOf(origin));
  return { ...origin, path, digest: content, files, valuesFiles };
}

function digestOf(files: ChartFiles, valuesFiles: Buffer[]): string {
  const values = valuesFiles.map((content, index): [string, Buffer] => [`/values/${index}`, content]);
  return contentDigestOf(new Map([...[...files].filter(([name]) => !LOCK.test(name)), ...values]));
}

function annotate(file: string, annotations: Record<string, string | undefined>): void {
  // As text, so that the version 1.10 is not written back as 1.1.
  const chart = parseDocument(readFileSync(file, 'utf8'), { schema: 'failsafe', uniqueKeys: false });
  if (!isMap(chart.get('annotations'))) chart.set('annotations', chart.createNode({}));
  for (const [name, text] of Object.entries(annotations)) {
    if (text) chart.setIn(['annotations', name], Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE }));
  }
  // It may be a link, to a file that the chart also has under another name.
  rmSync(file);
  writeFileSync(file, chart.toString());
}
