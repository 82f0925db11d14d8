/**
 * Stands in for the scheduler and the kubelet, which are what a Job costs. The Job and its pod are objects in the API
 * server as ever, but the pod is never given to a node: its runner is called here, and its status is written from here.
 */
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { V1ContainerState, V1Job, V1Pod } from '@kubernetes/client-node';
import { patch, unlessMissing } from '../../support/api.js';
import { CHART_LABEL } from '../../support/helm-chart.js';
import { Watch } from '../../support/watch.js';
import { containerOf, HELM_IN, showPod, type Exit } from './container.js';
import { runRunner } from './execute.js';

/** No scheduler has this name. */
const SCHEDULER = 'test-process';

export interface PodRun {
  pod: V1Pod;
  jobName: string;
  /** What the runner has printed so far. */
  log: string;
  /** The folder that stands for the container's `/`, for as long as that runs. */
  root?: string;
  /** Does what SIGTERM does to the container. */
  abort(): void;
  /** Resolves once the pod's status shows the exit. */
  ended: Promise<void>;
}

/** Nothing runs a pod with this image, so that a test can write its status. */
export const UNRUN_IMAGE = 'localhost/unrun:1';

const imageOf = ({ spec }: Pick<V1Pod, 'spec'>) => spec.containers[0].image;

/** Keeps the pod of a Job from the real node, unless its image is another real one than the working tree's. */
export function keptFromNode(job: V1Job): V1Job {
  const { template } = job.spec;
  if (!HELM_IN[imageOf(template)] && imageOf(template) !== UNRUN_IMAGE) return job;
  return {
    ...job,
    spec: { ...job.spec, template: { ...template, spec: { ...template.spec, schedulerName: SCHEDULER } } },
  };
}

export class LocalNode {
  /** Every pod that has run here, oldest first. */
  readonly runs: PodRun[] = [];
  /** The faults of this class itself, which no test may pass over. */
  readonly errors: Error[] = [];
  private readonly output = new EventEmitter().setMaxListeners(0);
  private readonly watches: Watch<V1Pod>[];

  constructor(namespaces: string[]) {
    const query = new URLSearchParams({ labelSelector: CHART_LABEL, fieldSelector: `spec.schedulerName=${SCHEDULER}` });
    this.watches = namespaces.map(
      (name) => new Watch<V1Pod>(`/api/v1/namespaces/${name}/pods?${query}`, (type, pod) => this.see(type, pod)),
    );
  }

  runOf(namespace: string, jobName: string) {
    return this.runs.findLast((run) => run.pod.metadata.namespace === namespace && run.jobName === jobName);
  }

  /** The lines of a running pod's log, as the kubelet would serve them. */
  async *follow(run: PodRun) {
    for (let sent = 0; ;) {
      const lines = run.log.split('\n').slice(sent, -1);
      sent += lines.length;
      if (lines.length > 0) yield* lines;
      else if (run.root) await once(this.output, run.pod.metadata.uid);
      else return;
    }
  }

  async stop() {
    for (const watch of this.watches) watch.stop();
    for (const run of this.runs) run.abort();
    await Promise.all(this.runs.map(({ ended }) => ended));
  }

  private see(type: string, pod: V1Pod) {
    const known = this.runs.find((run) => run.pod.metadata.uid === pod.metadata.uid);
    if (type === 'DELETED' || pod.metadata.deletionTimestamp) return known?.abort();
    if (known?.root) showPod(pod, known.root);
    if (known || pod.status.phase !== 'Pending' || imageOf(pod) === UNRUN_IMAGE) return;
    const stopping = new AbortController();
    const run = { pod, jobName: pod.metadata.labels['job-name'], log: '', abort: () => stopping.abort() } as PodRun;
    run.ended = this.run(run, stopping.signal).catch((error) => void this.errors.push(error));
    this.runs.push(run);
  }

  private async run(run: PodRun, signal: AbortSignal) {
    const root = mkdtempSync(join(tmpdir(), 'pod-'));
    const print = (line: string) => {
      run.log += `${line}\n`;
      this.output.emit(run.pod.metadata.uid);
    };
    let exit: Exit;
    try {
      showPod(run.pod, (run.root = root));
      const container = await containerOf(run.pod, root);
      await reportOnPod(run.pod, 'Running', { running: {} });
      exit = await runRunner(container, signal, print);
    } catch (error) {
      // The files and the account of a pod that is being deleted may be gone before it has started.
      if (!signal.aborted && error.code !== 404) this.errors.push(error);
      exit = { code: 128, message: `The container could not be run: ${error.stack}` };
    }
    run.root = undefined;
    this.output.emit(run.pod.metadata.uid);
    rmSync(root, { recursive: true, force: true });
    const [phase, reason] = exit.code === 0 ? ['Succeeded', 'Completed'] : ['Failed', 'Error'];
    const terminated = { exitCode: exit.code, message: exit.message, reason, finishedAt: new Date() };
    await reportOnPod(run.pod, phase, { terminated });
  }
}

/** Writes the pod's status, as the kubelet would. */
export async function reportOnPod({ metadata, spec }: V1Pod, phase: string, state: V1ContainerState) {
  const [{ name, image }] = spec.containers;
  const containerStatuses = [{ name, image, imageID: '', ready: false, restartCount: 0, state }];
  const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/status`;
  await patch(path, { status: { phase, containerStatuses } }).catch(unlessMissing);
}
