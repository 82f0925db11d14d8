/** How soon a bad rollout is named and put right, how soon a sound one ends, and what the watching takes. */
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { condition, type Status } from '../../support/helm-chart.js';
import { configMap, deployment, holding, service } from '../../support/verbatim.js';
import { NO_IMAGE, workload } from '../../support/workloads.js';
import { Baseline } from '../baseline.js';
import { count, figure, progress, range, ratio, seconds } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';
import { until } from '../until.js';

const TRIES = 5;
const OBJECTS = 1000;

export const title = 'Rollouts, beside a bare Job with `--wait --timeout=5m`';

const server = (name: string, text: string, container = {}) =>
  holding(workload('Deployment', name, { text, container }));

export async function measure(stage: Stage) {
  const { timeline } = stage;
  const baseline = await Baseline.prepare(stage, holding());
  await baseline.deploy('bare', server('bare', 'sound').valuesContent);
  stage.mayFail.add('bare/2');
  // It only waits, so the rest can be measured meanwhile.
  const failing = baseline.deploy('bare', server('bare', 'bad', NO_IMAGE).valuesContent);

  await stage.complete('ours', server('ours', 'sound'));
  const tries = [];
  for (const index of range(TRIES)) {
    progress(`try ${index + 1} of ${TRIES}`);
    tries.push(await breakAndFix(stage, index));
  }
  const slowest = (name: string) => Math.max(...tries.map((each) => each[name]));
  const watches = await watchesOfLargeChart(stage);
  const bare = timeline.between(await failing, 'asked', 'complete');
  return [
    ratio(
      `A bad image is named in status / the bare Job has failed, slowest of ${TRIES}`,
      [slowest('named'), bare],
      seconds,
      0.05,
    ),
    ratio(`A fix is Ready / the bare Job has failed, slowest of ${TRIES}`, [slowest('fixed'), bare], seconds, 0.1),
    figure(
      `From the last pod being ready to the release being deployed, slowest of ${TRIES}`,
      slowest('ended'),
      seconds,
      1000,
    ),
    figure(`Watches for ${count(OBJECTS)} objects of 3 kinds in one namespace`, watches, count, 3),
  ];
}

async function breakAndFix(stage: Stage, index: number) {
  const { cluster, timeline } = stage;
  const start = performance.now();
  await stage.apply('ours', server('ours', `bad-${index}`, NO_IMAGE));
  await until(async () => {
    const { status } = await cluster.charts.get({ namespace: NAMESPACE, name: 'ours' });
    return condition(status as Status, 'Ready').message.includes('ErrImageNeverPull');
  });
  const named = performance.now() - start;

  const pods = cluster.pods.source(NAMESPACE, { labelSelector: `app=ours,text=fixed-${index}` });
  let version = '';
  for await (const page of pods.list()) version = page.version;
  const run = await stage.apply('ours', server('ours', `fixed-${index}`));
  for await (const event of pods.watch(version)) {
    if (
      'object' in event &&
      event.object.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True')
    )
      break;
  }
  timeline.mark(run, 'available');
  await timeline.reach(run, 'ready');
  await timeline.reach(run, 'complete');
  return {
    named,
    fixed: timeline.between(run, 'asked', 'ready'),
    ended: timeline.between(run, 'available', 'deployed'),
  };
}

/** One Deployment has a pod that is slow to be available, so that the runner comes to watch pods and events too. */
async function watchesOfLargeChart(stage: Stage) {
  const kinds = [(name) => configMap(name), (name) => ({ ...service(name), spec: { clusterIP: 'None' } }), deployment];
  const objects = range(OBJECTS - 1).map((index) => kinds[index % kinds.length](`many-${index}`));
  const slow = workload('Deployment', 'slow', { spec: { minReadySeconds: 5 } });
  await stage.complete('many', holding(...objects, slow));

  const [pod] = await stage.cluster.pods.list(NAMESPACE, { labelSelector: 'helm.kubedex.com/chart=many' });
  const watches = new Set<string>();
  for await (const line of createInterface(createReadStream(process.env.CLUSTER_AUDIT_LOG))) {
    if (line.includes(pod.metadata.name) && line.includes('"verb":"watch"')) watches.add(JSON.parse(line).auditID);
  }
  if (watches.size === 0) throw new Error('The audit log shows no watch of the Job');
  return watches.size;
}
