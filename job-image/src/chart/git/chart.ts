/** Makes a chart of a folder in a Git repository. */
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, parseDocument, Scalar } from 'yaml';
import { contentDigestOf, metadataIn, type ChartFiles } from '../archive.js';
import { packaged } from '../download.js';
import { annotationsOf, type Origin } from '../origin.js';
import type { Chart, Means } from '../means.js';
import { noValuesFile } from '../values-files.js';
import { Failure } from '../../io/failure.js';
import { Checkout } from './checkout.js';
import { buildDependencies } from './dependencies.js';
import { checkNotInLfs, reach } from './paths.js';

/** Helm writes one with the time in it, if the repository has none. The subcharts say all that it does. */
const LOCK = /(^|\/)(Chart|requirements)\.lock$/;

/** `deployed` may know the tag of a commit that has lost it since. */
export async function chartFromGit(means: Means, ref: string, deployed?: Origin): Promise<Chart> {
  const { helm, request } = means;
  const { chart } = request.location;
  const checkout = new Checkout(means);
  const { commit, tag } = await checkout.fetch(ref);
  const path = await reach(checkout, checkout.folder, chart, 'spec.chart');
  if (!path || !(await reach(checkout, path, 'Chart.yaml', 'Chart.yaml')))
    throw new Failure(`Commit ${commit} has no ${join(chart, 'Chart.yaml')}`, 'ChartNotFound');
  await buildDependencies({ means, checkout }, path);

  // From the checkout, since they may be outside the chart, or in its .helmignore.
  const valuesFiles: Buffer[] = [];
  for (const [index, name] of (request.options.valuesFiles ?? []).entries()) {
    const file = await reach(checkout, path, name, `spec.valuesFiles[${index}]`);
    if (!file || !statSync(file).isFile()) throw noValuesFile(name, index);
    valuesFiles.push(readFileSync(file));
    checkNotInLfs(name, readFileSync(file));
  }
  const files = await packaged(helm, path);
  for (const [name, file] of files) checkNotInLfs(name, file);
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
