/** The files in a chart that `valuesFiles` names. */
import { posix } from 'node:path';
import { Failure } from '../io/failure.js';
import type { Scratch } from '../io/scratch.js';
import type { ChartFiles } from './archive.js';

export function valuesFilesIn(files: ChartFiles, names: string[] = []): Buffer[] {
  return names.map((name, index) => {
    const content = files.get(posix.normalize(name));
    if (!content) throw noValuesFile(name, index);
    return content;
  });
}

export function noValuesFile(name: string, index: number): Failure {
  return new Failure(`spec.valuesFiles[${index}]: the chart has no file ${name}`, 'InvalidValues');
}

export function valuesFlags(scratch: Scratch, valuesFiles: Buffer[]): string[] {
  if (valuesFiles.length === 0) return [];
  // Helm 4 can drop a last line that has no line break.
  const ended = (content: Buffer): Buffer =>
    content.includes(0) ? content : Buffer.concat([content, Buffer.from('\n')]);
  const files = valuesFiles.map((content, index): [string, Buffer] => [`spec.valuesFiles[${index}]`, ended(content)]);
  const folder = scratch.folder(files);
  return files.map(([name]) => `--values=${folder}/${name}`);
}
