/** The one rule on data: it goes only by an approval that named it, by `deletionPolicy: Purge`, or by hand. */
import type { Scene } from './invariants.js';
import type { DataObject, Snapshot } from './snapshot.js';
import type { Plan } from './steps/step.js';

export interface Approval {
  /** What the plan was made from. */
  inputs: string;
  /** The objects whose data the plan said it would delete. */
  named: string[];
}

export function dataIsKept(scene: Scene) {
  return scene.lost
    .filter((object) => ![wasApproved, wasPurged, wasDeletedByHand].some((excuse) => excuse(scene, object)))
    .map(({ name }) => `${name} was deleted, and no approval named it`);
}

/** An approval that names a holder covers what it holds, but only if the holder itself goes. */
function wasApproved({ world: { approval, inputs, snapshot }, after }: Scene, object: DataObject) {
  if (approval?.inputs !== inputs) return false;
  const holder = holderOf(object, snapshot);
  const isHolderGone = holder && holderOf(object, after)?.body.metadata.uid !== holder.body.metadata.uid;
  return approval.named.includes(object.name) || (isHolderGone && approval.named.includes(holder.name));
}

function wasPurged({ world, taken }: Scene, { uid }: DataObject) {
  return world.policies.fields.deletionPolicy === 'Purge' && taken.afterDeletion?.gone.some((each) => each.uid === uid);
}

function wasDeletedByHand({ taken }: Scene, { uid }: DataObject) {
  return taken.deletedByHand?.some((each) => each.uid === uid);
}

const holderOf = ({ holder }: DataObject, { objects }: Snapshot) =>
  objects.find(({ part }) => holder && part === holder);

/** The names of one history are unique across its namespaces. */
export const withoutNamespace = (name: string) => name.replace(/ .*\//, ' ');

/** The objects whose data a plan says that it deletes. */
export function dataNamedIn({ changes, risks = [] }: Plan) {
  const entries = [
    ...changes.filter(({ destructive }) => destructive),
    ...risks.filter(({ kind }) => kind === 'DataDeleted'),
  ];
  return [...new Set(entries.map(({ object }) => withoutNamespace(object)))];
}

/** Whether an object that a plan names is data or holds some, so that there is a cause to ask. */
export function isJustified(name: string, snapshot: Snapshot) {
  return snapshot.data.some((each) => each.name === name || holderOf(each, snapshot)?.name === name);
}
