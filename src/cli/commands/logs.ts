import { setTimeout as sleep } from 'node:timers/promises';
import { mainAttempt } from '../../api/actions.js';
import type { HelmChart } from '../../api/chart.js';
import { getChart, refOf } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { logOf } from '../charts/job-log.js';
import { explain, phaseOf } from '../charts/phase.js';

/** Polled, because both the Job's name and its pod may change meanwhile. */
const POLL_MS = 500;

export const logs: Command = {
  name: 'logs',
  args: ['NAME'],
  flags: ['follow'],
  summary: 'Print the log of the latest Job',
  details: 'With -f, a Job that is due is waited for, so "run" and then "logs -f" shows the new one.',

  async run(invocation) {
    const { flags, print, note } = invocation;
    const cluster = invocation.connect();
    let said: string | undefined;
    for (;;) {
      const chart = await getChart(cluster, refOf(invocation));
      const attempt = mainAttempt(chart.status?.attempt);
      const isRunning = !!attempt && !attempt.outcome;
      const waitsForNext = !!flags.follow && !isRunning && isJobDue(chart);
      const log = attempt && !waitsForNext && (await logOf(cluster, chart, attempt.jobName, flags.follow));
      if (log) {
        for await (const line of log) print(line);
        return 0;
      }
      if (!waitsForNext && !(flags.follow && isRunning)) throw new Error(whyNoLog(chart));

      const current = explain(phaseOf(chart));
      if (current !== said) note(`Waiting for a pod. ${current}`);
      said = current;
      await sleep(POLL_MS);
    }
  },
};

function isJobDue(chart: HelmChart): boolean {
  return phaseOf(chart).phase === 'Progressing';
}

function whyNoLog(chart: HelmChart): string {
  const attempt = mainAttempt(chart.status?.attempt);
  const current = explain(phaseOf(chart));
  if (!attempt) return `${chart.metadata.name} has had no Job. ${current}`;
  return attempt.outcome
    ? `the log of Job ${attempt.jobName} is gone. ${current}`
    : `Job ${attempt.jobName} has not started (-f waits for it). ${current}`;
}
