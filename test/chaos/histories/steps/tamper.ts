/** An edit, a deletion or a scaling of one object by hand, and the check that has to find it. */
import { attemptOf } from '../../../support/record.js';
import { rendered } from '../family.js';
import type { LiveObject } from '../objects.js';
import type { World } from '../world.js';
import { letIntervalPass } from './source.js';
import type { Step } from './step.js';

/** Whether a check would look for drift, and find nothing else to act on. */
function isOnlyChecked(world: World) {
  const { chart, snapshot, repository, wish, versions, reason, hasUnseenChange } = world;
  const [newest] = snapshot.revisions;
  if (!world.looksForDrift || hasUnseenChange || chart.status.check?.release) return false;
  if (newest?.status !== 'deployed' || newest.number !== chart.status.release?.revision) return false;
  if (reason === 'AwaitingApproval') return repository.newest(wish.version) === chart.status.plan.chartVersion;
  return reason === 'RolledBack' || (world.isSteady && !versions.newer());
}

function objectsOfRelease({ snapshot: { revisions, objects }, family }: World) {
  const [{ version, values }] = revisions;
  return objects.filter(({ part }) => !part || rendered(family[version], values).includes(part));
}

const isSet = ({ collection }: LiveObject) => collection === 'statefulsets';

const editOf = ({ part }: LiveObject, note: string) => (part ? { metadata: { labels: { note } } } : { data: { note } });

export const tamper: Step = {
  weight: (world) => (!isOnlyChecked(world) ? 0 : world.isReady ? 3 : 10),
  async take(world, announce) {
    const { dice, stage, policies } = world;
    const object = dice.pick(objectsOfRelease(world).filter((each) => !isSet(each)));
    const { collection, body } = object;
    const { name } = body.metadata;
    const how = dice.pick(['edit', 'delete'] as const);
    announce(`${how} ${object.name} by hand, and let the interval pass`);
    const deletedByHand = await world.byHand(() =>
      how === 'edit' ? stage.patch(collection, name, editOf(object, 'by-hand')) : stage.delete(collection, name),
    );
    await letIntervalPass(world);

    const isToBeRepaired = policies.fields.driftPolicy === 'Correct' && world.reason !== 'RolledBack';
    const left = (await world.observe()).objects.find((each) => each.name === object.name);
    const wasRepaired = left?.content === object.content;
    // Put back as Helm had it, so that the steps that follow need not know of this one.
    if (!wasRepaired) await stage.putBack(collection, body);
    return {
      cause: 'check',
      versions: world.isReady ? world.versions.kept() : undefined,
      mustStay: world.isReady,
      deletedByHand,
      tampered: { object, isToBeRepaired, wasRepaired },
      reached: [
        `a check followed ${how === 'edit' ? 'an edit' : 'a deletion'} of one object`,
        !world.isReady && 'a check ran beside a plan or a rollback',
      ],
    };
  },
};

/** No interval has to pass, since the controller watches workloads. */
export const scaleByHand: Step = {
  weight: (world) => (world.isReady && isOnlyChecked(world) && objectsOfRelease(world).some(isSet) ? 4 : 0),
  async take(world, announce) {
    const { stage, chart } = world;
    const { name, body } = objectsOfRelease(world).find(isSet);
    const { metadata, spec } = body;
    announce(`scale ${name} up by hand, and back unless a check does that`);
    await world.byHand(() => stage.scale(metadata.name, spec.replicas + 1));
    const { status } = await world.restAfterNotice();

    const left = (await world.observe()).objects.find((each) => each.name === name);
    const deletedByHand = await world.byHand(async () => {
      if (left.body.spec.replicas === spec.replicas) return;
      await stage.scale(metadata.name, spec.replicas);
      await stage.patch('statefulsets', metadata.name, { metadata: { managedFields: metadata.managedFields } });
    });
    await world.restAfterNotice();
    return {
      cause: 'scaling',
      versions: world.versions.kept(),
      mustStay: true,
      deletedByHand,
      reached: [attemptOf(status).jobName !== attemptOf(chart.status).jobName && 'a check followed a scaling by hand'],
    };
  },
};
