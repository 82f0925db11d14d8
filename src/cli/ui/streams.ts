/** The two answers that go on for as long as the page listens. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { HELM_CONTAINER } from '../../api/names.js';
import { progressIn } from '../../api/runner/progress.js';
import { makesRevision } from '../../api/runner/request.js';
import type { Cluster } from '../../kube/cluster.js';
import { latestJobOf, podOf } from '../charts/job-log.js';
import { getChart } from '../charts/lookup.js';
import { plain } from '../output/text.js';
import type { ChartFeed } from './feed.js';
import { rowOf, type FeedUpdate } from './views.js';

/** Changes are gathered for this long, so that a burst costs the page one rendering. */
const BATCH_MS = 100;
const POLL_MS = 500;

/** Every chart, and from then on those that change. */
export async function followFeed(
  feed: ChartFeed,
  send: (update: FeedUpdate) => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const changed = new Set(feed.charts.all().map(({ metadata }) => keyOf(metadata)));
  const note = (key: string): void => void changed.add(key);
  feed.on('chart', note);
  try {
    while (!signal.aborted) {
      const { state } = feed;
      const keys = [...changed];
      changed.clear();
      const rows = keys.flatMap((key) => feed.charts.get(key) ?? []).map((chart) => rowOf(chart, state.context));
      await send({ state, rows, removed: keys.filter((key) => !feed.charts.get(key)) });
      if (changed.size === 0 && state === feed.state) await nextEvent(feed, signal);
      await sleep(BATCH_MS);
    }
  } finally {
    feed.off('chart', note);
  }
}

async function nextEvent(feed: ChartFeed, signal: AbortSignal): Promise<void> {
  const done = new AbortController();
  const options = { signal: AbortSignal.any([signal, done.signal]) };
  await Promise.any([once(feed, 'chart', options), once(feed, 'state', options)]).catch(() => undefined);
  done.abort();
}

/** The lines of a Job's log. For the Job that is under way, it waits for the pod. */
export async function* logLines(cluster: Cluster, chart: HelmChart, jobName: string): AsyncGenerator<string> {
  let pod = await podOf(cluster, chart, jobName);
  for (let isUnderWay = true; !pod && isUnderWay; pod = await podOf(cluster, chart, jobName)) {
    const latest = latestJobOf(await getChart(cluster, chart.metadata));
    isUnderWay = latest?.name === jobName && latest.isRunning;
    if (isUnderWay) await sleep(POLL_MS);
  }
  if (!pod) throw new Error(`the log of Job ${jobName} is gone`);

  // A plain Helm prints the chart's notes, and nothing has taken the secrets out of those.
  let needsRunner = !pod.attempt || makesRevision(pod.attempt);
  for await (const line of cluster.pods.log(pod.metadata, HELM_CONTAINER, true)) {
    if (needsRunner && !progressIn(line))
      throw new Error(
        `this log may hold secrets, since it is not from this release's runner. Read it with kubectl logs job/${jobName}`,
      );
    needsRunner = false;
    yield plain(line);
  }
}
