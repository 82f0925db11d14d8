/** Compares a chart's files with the chart that Helm has stored. It is pure. */
import { isDeepStrictEqual } from 'node:util';
import { readYaml } from '../../../src/api/syntax/yaml.js';
import { isContainer, own } from '../objects/json-patch.js';
import type { ChartFiles } from './archive.js';

/** Helm stores these in other forms, or not at all. */
const NOT_AS_FILES = /^(charts\/|(Chart\.(yaml|lock)|values\.(yaml|schema\.json))$)/;

interface StoredChart {
  metadata: { appVersion?: string; dependencies?: { name: string; alias?: string }[] };
  templates?: { name: string; data: string | null }[] | null;
  files?: StoredChart['templates'];
  values?: unknown;
}

/** False is no proof of a change, since Helm's YAML parser is not ours, and subcharts add to the stored values. */
export function isStoredAs(files: ChartFiles, stored: StoredChart): boolean {
  const read = (name: string): Record<string, unknown> => {
    const content = readYaml(files.get(name)?.toString() ?? '');
    return isContainer(content) ? content : {};
  };
  const given = [...files]
    .filter(([name]) => !NOT_AS_FILES.test(name))
    .map(([name, data]) => [name, data.toString('base64')]);
  const kept = [...(stored.templates ?? []), ...(stored.files ?? [])].map(({ name, data }) => [name, data ?? '']);
  const subcharts = (stored.metadata.dependencies ?? []).flatMap(({ name, alias }) => [alias ?? name, 'global']);
  const [values, storedValues] = [read('values.yaml'), isContainer(stored.values) ? stored.values : {}];
  const isSameValue = (key: string): boolean =>
    (subcharts.includes(key) ? isWithin : isDeepStrictEqual)(own(values, key), own(storedValues, key));
  return (
    isDeepStrictEqual(Object.fromEntries(given), Object.fromEntries(kept)) &&
    read('Chart.yaml').appVersion?.toString() === stored.metadata.appVersion &&
    Object.keys({ ...values, ...storedValues }).every(isSameValue)
  );
}

function isWithin(part: unknown, whole: unknown): boolean {
  if (!isContainer(part) || Array.isArray(part)) return part === undefined || isDeepStrictEqual(part, whole);
  return isContainer(whole) && Object.entries(part).every(([key, value]) => isWithin(value, own(whole, key)));
}
