/** Helm can exit 0 although it could not store the revision, so only the record counts. */
import { Failure } from '../io/failure.js';
import type { Revision } from './record/history.js';

/** Returns the newest revision, or throws unless it is deployed, has this number and bears these labels. */
export function verified([latest]: Revision[], number: number, labels: Record<string, string> = {}): Revision {
  const fault = (cause: string): Failure => new Failure(`Helm reported success, but ${cause}`, 'ReleaseNotRecorded');
  if (!latest || latest.number < number) throw fault(`it stored no revision ${number}`);
  const isAnothers =
    latest.number > number || Object.entries(labels).some(([name, value]) => latest.labels[name] !== value);
  if (isAnothers) throw fault(`someone else has made revision ${latest.number}`);
  if (latest.status !== 'deployed') throw fault(`revision ${number} is stored as ${latest.status}`);
  return latest;
}

export function nextNumber([latest]: Revision[]): number {
  return (latest?.number ?? 0) + 1;
}
