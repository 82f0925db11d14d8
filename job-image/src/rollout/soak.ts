/** Goes on watching a revision that is deployed. A restart or a loss of health in that time is its failure. */
import type { WorkloadKind } from '../../../src/api/runner/request.js';
import type { RawWorkload } from '../../../src/workloads/kstatus.js';
import { containersOf, problemOfPod } from '../../../src/workloads/pods.js';
import { summarizeWorkload, type Workload } from '../../../src/workloads/summary.js';
import { byId } from '../objects/change.js';
import { isServed, type Served } from '../objects/live.js';
import { isCrd, isWorkload } from '../objects/manifest.js';
import type { ReleaseContext } from '../release/context.js';
import { Observer, type Finding } from './observer.js';
import { isAwaited, isJob, judgeFor } from './subjects.js';
import { untilHealthy } from './wait.js';

export async function soak(context: ReleaseContext, manifest: string | undefined, seconds: number): Promise<void> {
  const { cluster, log, request } = context;
  const objects = [...byId(await cluster.objectsIn(manifest)).values()]
    .filter(isServed)
    .filter((each) => isAwaited(each, request.options) && !isJob(each) && !isCrd(each));
  const observer = new Observer(context, objects, await judgeFor(request.options), new Map());
  try {
    // The hooks may have disturbed it, and with `wait: false` nobody has looked yet.
    await untilHealthy(context, observer, objects);
    await observer.pods.catchUp();
    const end = Date.now() + 1000 * seconds;
    const faultOf = faultFinder(observer, objects);
    log.report('Soaking', `The rollout has to stay healthy until ${new Date(end).toISOString().replace(/\.\d+/, '')}.`);
    for (let isOver = false; !isOver; await observer.tracker.nextChange()) {
      isOver = Date.now() >= end;
      if (isOver) await Promise.all([observer.tracker.track(objects), observer.pods.catchUp()]);
      else observer.checkStillWanted();
      if (isOver) observer.checkCanSee();
      const faults = (await Promise.all(objects.map(faultOf))).filter(({ lack }) => lack);
      if (faults.length > 0) throw await observer.failure('The rollout did not stay healthy', faults);
    }
    // Someone may have begun another rollout, which was no fault so far.
    await untilHealthy(context, observer, objects);
  } finally {
    observer.tracker.stop();
    log.report('Working', 'The soak has ended.');
  }
}

/** The objects must be healthy now. A workload then has the faults that `Healthy` would report, so it may be scaled. */
function faultFinder(observer: Observer, objects: Served[]): (object: Served) => Promise<Finding> {
  const { tracker, pods } = observer;
  const restartsOf = (pod: Parameters<typeof containersOf>[0]): number =>
    containersOf(pod).reduce((sum, { restartCount }) => sum + restartCount, 0);
  const restarts = new Map(objects.flatMap((each) => pods.of(each)).map((pod) => [pod.metadata.uid, restartsOf(pod)]));
  const summaries = new Map<string, { of: unknown; summary: Workload }>();

  const isFault = ({ object, lack, isUpdating, hasFailed }: Finding): boolean => {
    const live = tracker.get(object);
    if (!live || !isWorkload(object)) return !!lack && !isUpdating;
    const known = summaries.get(object.id);
    const summary =
      known?.of === live
        ? known.summary
        : summarizeWorkload(object.kind as WorkloadKind, live as unknown as RawWorkload, known?.summary, Date.now());
    summaries.set(object.id, { of: live, summary });
    return !!lack && (!!hasFailed || !summary.rollingSince);
  };
  return async (object) => {
    const finding = await observer.assess(object);
    if (isFault(finding)) return finding;
    const restarted = pods.of(object).find((pod) => restartsOf(pod) > (restarts.get(pod.metadata.uid) ?? 0));
    // The cause names a pod that is still not ready.
    if (!restarted || problemOfPod(restarted)) return { object, lack: restarted && 'a pod has restarted' };
    const exit = containersOf(restarted).find(({ lastState }) => lastState?.terminated)?.lastState?.terminated;
    const how = exit ? `, after an exit with code ${exit.exitCode} (${exit.reason})` : '';
    return { object, lack: `pod ${restarted.metadata.name} has restarted${how}` };
  };
}
