/**
 * Where a chart came from. For one from Git, that is written into its Chart.yaml, so Helm stores it with the revision:
 * a rollback then brings it back, and a person's upgrade does not inherit it as it would a label.
 */
import { ANNOTATION } from '../../../src/api/names.js';
import { COMMIT } from '../../../src/api/syntax/version.js';
import { isLower } from './versions.js';

export interface Origin {
  version: string;
  commit?: string;
  /** The tag that a range has led to. */
  tag?: string;
  /** The digest of a Git chart's files, with its dependencies and `valuesFiles`. */
  content?: string;
}

export interface ChartMetadata {
  name: string;
  version: string;
  appVersion?: string;
  annotations?: Record<string, string> | null;
}

export function originOf({ version, annotations }: ChartMetadata): Origin {
  const { [ANNOTATION.commit]: commit = '', [ANNOTATION.tag]: tag, [ANNOTATION.content]: content } = annotations ?? {};
  return COMMIT.test(commit) ? { version, commit, tag, content } : { version };
}

export function annotationsOf({ commit, tag, content }: Origin): Record<string, string | undefined> {
  return { [ANNOTATION.commit]: commit, [ANNOTATION.tag]: tag, [ANNOTATION.content]: content };
}

/** Whether a range would go down from `deployed`. A branch has no order, and is followed wherever it is moved. */
export function isBelow(offered: Origin, deployed: Origin): boolean {
  if (!offered.commit) return isLower(offered.version, deployed.version);
  return !!offered.tag && !!deployed.tag && isLower(offered.tag, deployed.tag);
}
