/** An edit or a deletion of one object by hand, and the check that has to find it. */
import { rendered } from '../family.js';
import type { LiveObject } from '../snapshot.js';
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

function objectsOfRelease({ snapshot, family, name }: World) {
  const [{ version, values }] = snapshot.revisions;
  const data = snapshot.data.filter((each) => rendered(family[version], values).includes(each.name));
  const names = [name, ...data.map(({ fullName }) => fullName)];
  return snapshot.objects.filter(({ body }) => names.includes(body.metadata.name));
}

const editOf = ({ collection }: LiveObject, value: string) =>
  collection === 'configmaps' ? { data: { note: value } } : { metadata: { labels: { note: value } } };

export const tamper: Step = {
  weight: (world) => (!isOnlyChecked(world) ? 0 : world.isReady ? 3 : 10),
  async take(world, announce) {
    const { dice, stage, policies } = world;
    const object = dice.pick(objectsOfRelease(world));
    const { collection, body } = object;
    const { name } = body.metadata;
    const how = dice.pick(['edit', 'delete'] as const);
    announce(`${how} ${object.name} by hand, and let the interval pass`);
    await (how === 'edit' ? stage.patch(collection, name, editOf(object, 'by-hand')) : stage.delete(collection, name));
    await world.observe();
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
      tampered: { object, isToBeRepaired, wasRepaired },
      reached: [
        `a check followed ${how === 'edit' ? 'an edit' : 'a deletion'} of one object`,
        !world.isReady && 'a check ran beside a plan or a rollback',
      ],
    };
  },
};
