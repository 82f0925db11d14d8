/** What is said about a manifest, and where in its file. */
import type { Path } from '../../job/values/set.js';
import type { Manifest } from './manifests.js';

export interface Finding {
  /** `unchecked` is for what only a cluster could tell. */
  level: 'error' | 'warning' | 'unchecked';
  file: string;
  line?: number;
  /** As `Kind namespace/name`. */
  object?: string;
  field?: string;
  message: string;
}

const STEP = String.raw`\.([\w-]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]`;
const FIELD = new RegExp(String.raw`^(?:HelmChartConfig )?(spec(?:${STEP})*)`);

/** The field that one of the controller's messages begins with. */
export function pathIn(message: string): Path {
  const steps = [...(FIELD.exec(message)?.[1] ?? '').matchAll(new RegExp(STEP, 'g'))];
  return [
    'spec',
    ...steps.map(([, name, index, quoted = '']) => name ?? (index ? Number(index) : (JSON.parse(quoted) as string))),
  ];
}

export function isAboutOverlay(message: string): boolean {
  return message.startsWith('HelmChartConfig');
}

export function spelled(path: Path): string {
  const spell = (step: string | number): string =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  return path.map(spell).join('').replace(/^\./, '');
}

/** `message` gets the field's name before it, unless it begins with a field already. */
export function findingAt(manifest: Manifest, level: Finding['level'], path: Path, message: string): Finding {
  const { file, lineOf, kind, key } = manifest;
  const field = spelled(path) || undefined;
  const inner = Number(/: line (\d+) /.exec(message)?.[1] ?? 0);
  const text = field && !FIELD.test(message) ? `${field}: ${message}` : message.replace(/^HelmChartConfig /, '');
  return { level, file, line: lineOf(path, inner), object: `${kind} ${key}`, field, message: text };
}

export function refusalFindings(manifest: Manifest, refusals = manifest.refusals): Finding[] {
  return refusals.map(({ path, cause }) => findingAt(manifest, 'error', path, cause));
}

export function placeIn({ file, line }: Finding): string {
  return line ? `${file}:${line}` : file;
}

export function findingLine(finding: Finding): string {
  const { level, object, message } = finding;
  return [placeIn(finding), level === 'unchecked' ? 'not checked' : level, object, message].filter(Boolean).join(': ');
}
