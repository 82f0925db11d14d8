/** An error or a warning about a manifest, with its place in the file. */
import { spelled, type Path } from '../../job/validation/field.js';
import type { Problem } from '../../job/validation/invalid.js';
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

/** `message` has to name the field. `line` is a line within the field's text. */
export function findingOf(
  { file, lineOf, kind, key }: Manifest,
  level: Finding['level'],
  { path, message, line }: Pick<Problem, 'path' | 'message' | 'line'>,
): Finding {
  return {
    level,
    file,
    line: lineOf(path, line),
    object: `${kind} ${key}`,
    field: spelled(path) || undefined,
    message,
  };
}

export function findingAt(manifest: Manifest, level: Finding['level'], path: Path, cause: string): Finding {
  return findingOf(manifest, level, { path, message: [spelled(path), cause].filter(Boolean).join(': ') });
}

export function refusalFindings(manifest: Manifest, refusals = manifest.refusals): Finding[] {
  return refusals.map(({ path, cause, isRule }) =>
    isRule ? findingOf(manifest, 'error', { path, message: cause }) : findingAt(manifest, 'error', path, cause),
  );
}

export function placeIn({ file, line }: Finding): string {
  return line ? `${file}:${line}` : file;
}

export function findingLine(finding: Finding): string {
  const { level, object, message } = finding;
  return [placeIn(finding), level === 'unchecked' ? 'not checked' : level, object, message].filter(Boolean).join(': ');
}
