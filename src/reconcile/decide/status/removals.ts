/** What people are told when a Job has uninstalled a release, or has deleted or left data. */
import type { HelmChart } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import type { Notice } from '../../../api/notifications.js';
import { approvalRemark } from '../../../api/status/consent.js';
import { digest } from '../../../job/digest.js';
import type { Observed } from '../observed.js';
import type { Progress } from '../progress.js';
import { iso } from './recording.js';

const EVENT_OF = new Map<string, Notice['events']>([
  ['DataDeleted', ['dataDeleted']],
  ['DataLeft', ['dataLeft']],
  ['Uninstalled', ['uninstalled']],
]);

/** Undefined unless the Job has removed its release. */
export function uninstalledBy(progress: Progress): { reason: string; message: string } | undefined {
  if (progress.kind !== 'Ended' || progress.attempt.action !== 'Uninstall' || progress.result.failure) return undefined;
  const isLeft = progress.result.report?.warnings?.some(({ reason }) => reason === 'ReleaseLeft');
  const message = `Release ${keyOf(progress.attempt.release)} is uninstalled.`;
  return isLeft ? undefined : { reason: 'Uninstalled', message };
}

/** The runner's warnings. That of deleted data also says who has approved it. */
export function warningsOf({ attempt, result }: Progress & { kind: 'Ended' }): { reason: string; message: string }[] {
  const approval = approvalRemark(attempt);
  return (result.report?.warnings ?? []).map(({ reason, message }) => ({
    reason,
    message: reason === 'DataDeleted' && approval ? `${message} ${approval}` : message,
  }));
}

export function noticesOfRemovals({ chart, defaults, now }: Observed, progress: Progress): Notice[] {
  if (defaults.notifications.length === 0 || progress.kind !== 'Ended') return [];
  const news = [uninstalledBy(progress) ?? [], warningsOf(progress)].flat();
  return news.flatMap(({ reason, message }) => {
    const events = EVENT_OF.get(reason);
    return events ? identified(chart, { events, ends: [], reason, message }, now) : [];
  });
}

export function identified({ metadata }: HelmChart, notice: Omit<Notice, 'id' | 'at'>, now: number): Notice {
  return { ...notice, at: iso(now), id: digest([metadata.uid, now, notice]).slice(0, 20) };
}
