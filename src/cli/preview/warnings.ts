/** Collects the warnings about a HelmChart, including those that need its chart's files. */
import { readFileSync } from 'node:fs';
import type { ChartFiles, Inspection } from '../../../job-image/src/index.js';
import type { UpgradeRequest } from '../../api/runner/request.js';
import { readYaml } from '../../api/syntax/yaml.js';
import type { Command } from '../../job/command.js';
import { SPEC } from '../../job/validation/field.js';
import { parsePath } from '../../job/values/set.js';
import { decodeText } from '../../text/decode.js';
import { unknownValues, type UnknownValue } from './unknown-values.js';

/** `root` is the folder that has the Job's files. */
export function warningsOf(
  command: Command<UpgradeRequest>,
  root: string,
  { files, redact, warnings = [] }: Inspection & { warnings?: { message: string }[] },
): string[] {
  const known = [...command.warnings, ...warnings].map(({ message }) => message);
  const unknown = valuesNotKnown(command.request, root, files).map(({ message }) => message);
  return [...known, ...unknown].map(redact);
}

/** The paths of the request's values that the `former` chart knows, and the inspected one does not. */
export function valuesNoLongerRead(
  request: UpgradeRequest,
  root: string,
  former: ChartFiles,
  next: Inspection,
): string[] {
  const before = new Set(valuesNotKnown(request, root, former).map(({ path }) => path));
  const now = valuesNotKnown(request, root, next.files).map(({ path }) => path);
  return now.filter((path) => !before.has(path)).map(next.redact);
}

function valuesNotKnown({ values, set }: UpgradeRequest, root: string, chart: ChartFiles): UnknownValue[] {
  const keys = [...values.flatMap(({ targetPath }) => targetPath ?? []), ...set.json.map(([key]) => key)];
  const nested = (key: string): unknown =>
    parsePath(SPEC.at('set'), key).reduceRight<unknown>(
      (inner, step) => (typeof step === 'number' ? [] : { [step]: inner }),
      '',
    );
  try {
    const files = values
      .filter(({ targetPath }) => !targetPath)
      .map(({ path }) => readYaml(decodeText(readFileSync(root + path))));
    return unknownValues(chart, [...files, ...keys.map(nested)]);
  } catch {
    // Helm has accepted these files, so a failure of our parser is not an error.
    return [];
  }
}
