/** Steps that the controller is not told of: Helm run by hand, and restores. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { run } from '../../../support/command.js';
import { rendered, VERSIONS } from '../family.js';
import { WATCHED_LABEL } from '../stage.js';
import { sourceOf, versionIn, type World } from '../world.js';
import { describeWish, nextValues } from './edits.js';
import { deletionsIn } from './requests.js';
import type { Step } from './step.js';

function helm({ stage, name }: World, verb: string, args: string[], input?: string) {
  return run('helm', [verb, name, ...args, '--no-hooks', `--namespace=${stage.namespace.name}`], { input });
}

async function upgradeByHand(world: World, version: string) {
  const directory = await mkdtemp(join(tmpdir(), 'helm-controller-histories-'));
  try {
    const archive = join(directory, 'chart.tgz');
    await writeFile(archive, world.repository.archive(version));
    const values = world.withToken({ ...world.wish.values, message: world.fresh('by-hand') });
    await helm(world, 'upgrade', [archive, '--values=-'], JSON.stringify(values));
  } finally {
    await rm(directory, { recursive: true });
  }
}

/** Plain Helm cannot roll back over an object that exists, unless the deployed revision has it too. */
function rollbackTargets({ snapshot: { revisions, data }, family }: World) {
  const [deployed, ...older] = revisions.map((each) => ({ ...each, has: rendered(family[each.version], each.values) }));
  const strays = data.filter(({ name }) => !deployed.has.includes(name));
  return older.filter(({ hasFailed, has }) => !hasFailed && !strays.some(({ name }) => has.includes(name)));
}

export const helmByHand: Step = {
  weight: ({ isSteady, policies }) => (!isSteady ? 0 : policies.fields.interval ? 2.5 : 1),
  async take(world, announce) {
    const { dice, versions } = world;
    const targets = rollbackTargets(world);
    const verb = dice.weighted({ upgrade: 3, rollback: targets.length > 0 ? 4 : 0, uninstall: 1 });
    if (verb === 'upgrade') {
      const version = dice.chance(0.5) ? versions.floor : dice.pick(VERSIONS.filter((each) => !world.collides(each)));
      announce(`helm upgrade by hand, to ${version ?? versions.floor} with another message`);
      await upgradeByHand(world, version ?? versions.floor);
      versions.forget(version);
    } else if (verb === 'rollback') {
      const { number, version } = dice.pick(targets);
      announce(`helm rollback by hand, to revision ${number}`);
      await helm(world, 'rollback', [String(number)]);
      versions.forget(version);
    } else {
      announce('helm uninstall by hand');
      await helm(world, 'uninstall', []);
      versions.forget();
    }
    return { cause: 'hand' };
  },
};

export const restore: Step = {
  weight: ({ isSteady, versions }) => (isSteady && versions.newer() ? 7 : 2.5),
  async take(world, announce) {
    const { dice, stage, chart, versions, wish, isSteady } = world;
    const hasStatus = dice.chance(versions.newer() ? 0.3 : 0.5);
    const backup = world.backups.length > 0 && dice.chance(hasStatus ? 0.6 : 0.3) ? dice.pick(world.backups) : chart;
    const values = !hasStatus && dice.chance(0.5) ? nextValues(world) : backup.spec.values;
    world.wish = { version: versionIn(backup.spec), values };
    announce(`restore ${hasStatus ? 'with' : 'without'} status, with ${describeWish(world.wish)}`);

    await stage.loseChart(world.name);
    const written = await world.createChart({ annotations: backup.metadata.annotations, isWatched: !hasStatus });
    if (hasStatus) {
      await world.patchStatus(backup.status);
      await world.patchChart({ metadata: { labels: { [WATCHED_LABEL]: 'true' } } });
      // The restored status may look as if it were at rest. The finalizer shows that the controller has seen it.
      const isHeld = ({ uid, finalizers }) => uid === written.metadata.uid && finalizers;
      await stage.until(
        () => stage.chart(world.name) && isHeld(stage.chart(world.name).metadata),
        () => 'the finalizer',
      );
      await world.restAfterLook();
    } else {
      await world.rest(written);
    }

    const isSameSource = sourceOf(backup) === sourceOf(chart);
    const known = [backup.status.release?.chartVersion, world.snapshot.revisions[0]?.version];
    const reached = [
      hasStatus && !isDeepStrictEqual(world.wish, wish) && 'a backup with status was older than the release',
      !hasStatus &&
        isSteady &&
        isSameSource &&
        !!versions.newer() &&
        'status was lost while a newer version was published',
    ];
    if (!isSameSource) versions.forget(...known);
    else if (!isSteady) versions.open(...known);
    // `helm rollback` copies the labels of its target, so the release then counts as made from that one's spec.
    const [newest, ...older] = world.snapshot.revisions;
    const isCopiedByHand = older.some(
      ({ uid, number, job }) =>
        number === newest.rollbackTo && job === newest.job && world.sources.get(uid) !== sourceOf(chart),
    );
    const isOfThisSpec = isSteady && isSameSource && isDeepStrictEqual(world.wish, wish) && !isCopiedByHand;
    const wasApproved =
      hasStatus && backup.metadata.annotations?.['helm.kubedex.com/approve'] === backup.status.plan?.id;
    return {
      cause: 'restore',
      versions: versions.kept(),
      // A failure or a rollback that is in the restored status may go on holding.
      mustDeploy: !hasStatus || backup.status.status === 'Succeeded',
      mustStay: isOfThisSpec && staysWithoutPlan(world),
      approved: wasApproved ? deletionsIn(backup) : undefined,
      reached,
    };
  },
};

/** Under Manual, adopting a release may take an approval. A restore during an outage may fail to fetch the chart. */
function staysWithoutPlan({ policies, repository, versions }: World) {
  return policies.fields.approval !== 'Manual' && !repository.isDown && repository.published.has(versions.floor);
}
