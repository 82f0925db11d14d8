/** Steps in which another HelmChart takes the place of the present one: a restore, a rename and a deletion. */
import { isDeepStrictEqual } from 'node:util';
import { WATCHED_LABEL, type Json } from '../stage.js';
import { readyOf, sourceOf, versionIn, type World } from '../world.js';
import { describeWish, nextValues } from './edits.js';
import type { Step, Taken } from './step.js';

export const restore: Step = {
  weight: ({ isSteady, versions }) => (isSteady && versions.newer() ? 6 : 2),
  async take(world, announce) {
    const { dice, stage, chart, versions, wish, isSteady } = world;
    const hasStatus = dice.chance(versions.newer() ? 0.3 : 0.5);
    const backups = world.backups.filter(({ metadata }) => metadata.name === world.chartName);
    const backup = backups.length > 0 && dice.chance(hasStatus ? 0.6 : 0.3) ? dice.pick(backups) : chart;
    const values = !hasStatus && dice.chance(0.5) ? nextValues(world) : backup.spec.values;
    world.wish = { version: versionIn(backup.spec), values };
    announce(`restore ${hasStatus ? 'with' : 'without'} status, with ${describeWish(world.wish)}`);

    await stage.loseChart(world.chartName);
    const written = await world.createChart({ annotations: backup.metadata.annotations, isWatched: !hasStatus });
    await (hasStatus ? restoreStatus(world, written, backup) : world.rest(written));

    const isSameWish = isDeepStrictEqual(world.wish, wish);
    const wasBehind = isSteady && sourceOf(backup) === sourceOf(chart) && !!versions.newer();
    return {
      ...afterAdoption(world, backup, isSameWish),
      mustDeploy: !hasStatus || backup.status.status === 'Succeeded',
      reached: [
        hasStatus && !isSameWish && 'a backup with status was older than the release',
        !hasStatus && wasBehind && 'status was lost while a newer version was published',
      ],
    };
  },
};

/** As one commit does it: the new HelmChart is applied, and the old one is pruned. */
export const rename: Step = {
  weight: () => 2,
  async take(world, announce) {
    const { stage, chart, chartName: old } = world;
    world.chartName = world.fresh(`${world.name}-renamed`);
    announce(`rename the HelmChart to ${world.chartName}`);
    await world.createChart({ annotations: chart.metadata.annotations });
    // A deletion that overtook the successor would be no rename.
    await stage.until(
      () => readyOf(stage.chart(world.chartName)),
      () => 'the controller to see the successor',
    );
    await deleteChart(world, old);
    await world.restAfterLook();
    const taken = afterAdoption(world, chart);
    return { ...taken, reached: [taken.mustStay && 'a renamed HelmChart took its release over'] };
  },
};

export const deleteAndApply: Step = {
  weight: ({ policies }) => (policies.fields.deletionPolicy === 'Purge' ? 4 : 2),
  async take(world, announce) {
    announce('delete the HelmChart, and apply it again');
    await deleteChart(world, world.chartName);
    const afterDeletion = await world.observe();
    await world.rest(await world.createChart());
    world.versions.forget(afterDeletion.revisions[0]?.version);
    return { cause: 'restore', versions: world.versions.kept(), mustDeploy: true, afterDeletion };
  },
};

async function deleteChart({ stage }: World, name: string) {
  await stage.delete('helmcharts', name);
  await stage.until(
    () => !stage.chart(name),
    () => `${name} to go: ${JSON.stringify(stage.chart(name)?.status)}`,
  );
}

async function restoreStatus(world: World, written: Json, backup: Json) {
  const { stage, chartName } = world;
  await world.patchStatus(backup.status);
  await world.patchChart({ metadata: { labels: { [WATCHED_LABEL]: 'true' } } });
  // The restored status may look as if it were at rest. The finalizer shows that the controller has seen it.
  const isHeld = ({ uid, finalizers }: Json['metadata']) => uid === written.metadata.uid && finalizers;
  await stage.until(
    () => stage.chart(chartName) && isHeld(stage.chart(chartName).metadata),
    () => 'the finalizer',
  );
  await world.restAfterLook();
}

/** For a new HelmChart that was made from `model`, and found the release in place. */
function afterAdoption(world: World, model: Json, isSameWish = true): Taken {
  const { chart, versions, snapshot, isSteady } = world;
  const isSameSource = sourceOf(model) === sourceOf(chart);
  const known = [model.status.release?.chartVersion, snapshot.revisions[0]?.version];
  if (!isSameSource) versions.forget(...known);
  else if (!isSteady) versions.open(...known);
  // `helm rollback` copies the labels of its target, so the release then counts as made from that one's spec.
  const [newest, ...older] = snapshot.revisions;
  const isCopiedByHand = older.some(
    ({ uid, number, job }) =>
      number === newest.rollbackTo && job === newest.job && world.sources.get(uid) !== sourceOf(chart),
  );
  const isOfThisSpec = isSteady && isSameSource && isSameWish && !isCopiedByHand;
  return {
    cause: 'restore',
    versions: versions.kept(),
    mustDeploy: true,
    mustStay: isOfThisSpec && staysWithoutPlan(world),
  };
}

/** Under Manual, adopting a release may take an approval. During an outage, the chart may have to be fetched in vain. */
function staysWithoutPlan({ policies, repository, versions }: World) {
  return policies.fields.approval !== 'Manual' && !repository.isDown && repository.published.has(versions.floor);
}
