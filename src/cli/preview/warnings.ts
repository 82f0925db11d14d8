/** What is worth saying of a HelmChart once its chart has been fetched. */
import { readFileSync } from 'node:fs';
import type { ChartFiles, Inspection } from '../../../job-image/src/index.js';
import type { UpgradeRequest } from '../../api/runner.js';
import { readYaml } from '../../api/yaml.js';
import type { Command } from '../../job/command.js';
import { SPEC } from '../../job/field.js';
import { parsePath } from '../../job/values/set.js';
import { unknownValues } from './unknown-values.js';

/** `root` is the folder that has the Job's files. */
export function warningsOf(
  command: Command<UpgradeRequest>,
  root: string,
  { files, redact, warnings = [] }: Inspection & { warnings?: { message: string }[] },
): string[] {
  const known = [...command.warnings, ...warnings].map(({ message }) => message);
  return [...known, ...valuesNotKnown(command.request, root, files)].map(redact);
}

function valuesNotKnown({ values, set }: UpgradeRequest, root: string, chart: ChartFiles): string[] {
  const keys = [...values.flatMap(({ targetPath }) => targetPath ?? []), ...set.json.map(([key]) => key)];
  const nested = (key: string): unknown =>
    parsePath(SPEC.at('set'), key).reduceRight<unknown>(
      (inner, step) => (typeof step === 'number' ? [] : { [step]: inner }),
      '',
    );
  try {
    const files = values
      .filter(({ targetPath }) => !targetPath)
      .map(({ path }) => readYaml(readFileSync(root + path, 'utf8')));
    return unknownValues(chart, [...files, ...keys.map(nested)]);
  } catch {
    // Helm has taken these files, so it is no error if our parser does not.
    return [];
  }
}
