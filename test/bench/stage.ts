/** A namespace that a controller watches. It uses the controller's client: a kubectl would take a core. */
import type { V1Job, V1Pod } from '@kubernetes/client-node';
import { connect } from '../../src/kube/cluster.js';
import { loadKubeConfig } from '../../src/kube/kubeconfig.js';
import { Transport } from '../../src/kube/transport.js';
import type { Source } from '../../src/runtime/informer.js';
import { FIXTURE_REPO } from '../support/environment.js';
import { condition, helmChart, type Spec, type Status } from '../support/helm-chart.js';
import { median } from './figures.js';
import { planOf, runOf, Timeline, type Moment } from './timeline.js';

/** That of the controller which deploy/ installs. */
export const NAMESPACE = 'helm-system';
/** Says which run a bare Job, or its pod, is for. */
export const RUN_ANNOTATION = 'example.test/run';

export const valuesFor = (revision: number) => `message: revision ${revision}\n`;

export class Stage {
  readonly transport = new Transport(loadKubeConfig(), () => undefined);
  readonly cluster = connect(this.transport, { signal: new AbortController().signal });
  readonly timeline = new Timeline();
  /** Hears of each pod that is added or changed. */
  onPod?: (pod: V1Pod) => void;
  /** The runs whose bare Job is meant to fail. */
  readonly mayFail = new Set<string>();
  private readonly revisions = new Map<string, number>();

  private constructor(private readonly namespace: string) {}

  static async open(namespace = NAMESPACE) {
    const stage = new Stage(namespace);
    await stage.watch();
    return stage;
  }

  /** The next run of a release: its install, and after that an upgrade. */
  next(name: string) {
    const revision = (this.revisions.get(name) ?? 0) + 1;
    this.revisions.set(name, revision);
    return { revision, run: runOf(name, revision) };
  }

  /** Creates a HelmChart or, if it exists, changes its values. Returns the run that this asks for. */
  async apply(name: string, overrides?: Spec) {
    const { revision, run } = this.next(name);
    const spec = { chart: 'echo', repo: FIXTURE_REPO, valuesContent: valuesFor(revision), ...overrides };
    this.timeline.mark(run, 'asked');
    if (revision === 1) await this.cluster.charts.create(this.namespace, helmChart(name, spec));
    else await this.cluster.charts.merge({ namespace: this.namespace, name }, { spec });
    return run;
  }

  /** Like `apply`, and waits for Ready. */
  async deploy(name: string, overrides?: Spec) {
    const run = await this.apply(name, overrides);
    await this.timeline.reach(run, 'ready');
    return run;
  }

  /** Waits until the Job has ended too, so that it takes nothing from the next run. */
  async complete(name: string, overrides?: Spec) {
    const run = await this.deploy(name, overrides);
    await this.timeline.reach(run, 'complete');
    return run;
  }

  median(runs: string[], from: Moment, to: Moment) {
    return median(runs.map((run) => this.timeline.between(run, from, to)));
  }

  private async watch() {
    const { cluster, timeline, namespace } = this;
    await follow(cluster.charts.source(namespace), ({ metadata: { name, generation }, status }) => {
      timeline.mark(runOf(name, generation), 'seen');
      const [ready, failed] = ['Ready', 'Failed'].map((type) => status && condition(status as Status, type));
      if (failed?.status === 'True') throw new Error(`HelmChart ${name} failed: ${failed.message}`);
      if (ready?.status === 'True') timeline.mark(runOf(name, ready.observedGeneration), 'ready');
    });
    await follow(cluster.jobs.source(namespace), (job) => {
      const has = (wanted: string) => job.status?.conditions?.some(({ type }) => type === wanted);
      if (has('Failed') && !this.mayFail.has(runCarriedBy(job))) throw new Error(`Job ${job.metadata.name} failed`);
      timeline.mark(runCarriedBy(job), has('Complete') || has('Failed') ? 'complete' : 'job');
    });
    await follow(cluster.pods.source(namespace, { labelSelector: 'job-name' }), (pod) => {
      if (pod.status.containerStatuses?.[0]?.state?.terminated) timeline.mark(runCarriedBy(pod), 'exit');
      this.onPod?.(pod);
    });
    const deployed = cluster.secrets.metadataSource(namespace, { labelSelector: 'owner=helm,status=deployed' });
    await follow(deployed, ({ metadata: { labels } }) => timeline.mark(runOf(labels.name, labels.version), 'deployed'));
  }
}

function runCarriedBy({ metadata: { annotations } }: V1Job | V1Pod) {
  const attempt = JSON.parse(annotations['helm.kubedex.com/attempt'] ?? 'null');
  if (!attempt) return annotations[RUN_ANNOTATION];
  const run = runOf(attempt.release.name, attempt.generation);
  return attempt.action === 'Plan' ? planOf(run) : run;
}

/** An error ends the process: after a gap in a watch, no time could be trusted. */
async function follow<T>(source: Source<T>, hear: (object: T) => void) {
  let version = '';
  for await (const page of source.list()) version = page.version;
  void (async () => {
    for (;;) {
      for await (const event of source.watch(version)) {
        version = event.version;
        if (event.type === 'ADDED' || event.type === 'MODIFIED') hear(event.object);
      }
    }
  })();
}
