import type { HelmChart } from '../api/chart.js';
import type { Attempt } from '../api/status/memory.js';
import { digest } from './digest.js';

const MAX_LABEL = 63;

/** The HelmChart's name, or as much as fits in a label followed by a digest of all of it. */
export function chartLabel(name: string): string {
  return name.length <= MAX_LABEL ? name : `${stem(name, MAX_LABEL - 11)}-${digest(name).slice(0, 10)}`;
}

export function jobName(chart: HelmChart, attemptNumber: number): string {
  return `${prefix(chart)}-${attemptNumber}`;
}

/** A Job that was lost hands its name on, so the name alone could stand for two runs. */
export function jobLabel({ jobName, startedAt }: Attempt): string {
  return `${jobName}.${digest(startedAt).slice(0, 6)}`;
}

/** Named for its content, so that Jobs with the same inputs share it and none can see it change. */
export function filesName(chart: HelmChart, files: object): string {
  return `${prefix(chart)}-${digest(files).slice(0, 12)}`;
}

/**
 * A Secret's name is in the Job's spec, where a digest of its content would let a reader test guesses of a password. So
 * it is named for its attempt, which the Job shows anyway, and whose generation and digests change with the content.
 *
 * The time is left out, so that an attempt which is repeated after a crash keeps the Secret that a late Job may mount.
 * But only the time tells that the controller may have restarted with other settings, such as its proxy's password.
 */
export function secretName(chart: HelmChart, { startedAt, ...attempt }: Attempt, holdsSettings: boolean): string {
  return `${prefix(chart)}-${digest(['Secret', attempt, holdsSettings && startedAt]).slice(0, 12)}`;
}

/** Each shard has a Lease of its own. */
export function leaseName(name: string, chartSelector: string): string {
  return chartSelector ? `${name}-${digest(chartSelector).slice(0, 8)}` : name;
}

/** The UID keeps apart two long names that start alike, and a HelmChart from an earlier one of its name. */
function prefix({ metadata }: HelmChart): string {
  return `${stem(metadata.name, 40)}-${digest(metadata.uid).slice(0, 7)}`;
}

function stem(name: string, length: number): string {
  return name.slice(0, length).replaceAll('.', '-').replace(/-+$/, '');
}
