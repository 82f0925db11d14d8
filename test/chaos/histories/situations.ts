/** What the histories have to reach, so that a run cannot pass by doing nothing. */
import { dataNamedIn } from './data-rule.js';
import { ANNEX, KEEPER, rendered } from './family.js';
import type { Scene } from './invariants.js';

/** Those that only the step itself can tell. */
const OF_STEPS = [
  'a value was edited while a newer version was published',
  'a value was edited while an upgrade was held',
  'an edit that had failed was reverted',
  'a rollback that was asked for succeeded',
  'a check found only lower versions',
  'a check followed a change by hand',
  'a check followed an edit of one object',
  'a check followed a deletion of one object',
  'a check followed a scaling by hand',
  'an edit came while Helm ran',
  'a renamed HelmChart took its release over',
  'a check ran beside a plan or a rollback',
  'a check for drift came straight after an upgrade',
  'a backup with status was older than the release',
  'status was lost while a newer version was published',
] as const;

export type StepSituation = (typeof OF_STEPS)[number];

/** Whether a plan that this step made names an object of that kind or name. */
const waitsFor =
  (text: string) =>
  ({ taken, chart, isAwaitingApproval }: Scene) =>
    taken.cause && isAwaitingApproval && dataNamedIn(chart.status.plan).some((name) => name.includes(text));

/** Whether a claim of the chart exists that the newest revision lacks. */
const hasStrayClaim = ({
  world: { family },
  after: {
    revisions: [newest],
    objects,
  },
}: Scene) =>
  objects.some(
    ({ collection, part }) =>
      collection === 'persistentvolumeclaims' && !rendered(family[newest.version], newest.values).includes(part),
  );

const OF_RESULTS: Record<string, (scene: Scene) => unknown> = {
  'an upgrade ended Ready': ({ isReady, upgrades }) => isReady && upgrades[0]?.number > 1,
  'Helm 3 made a revision': ({ world, made }) => world.policies.usesHelm3 && made.length > 0,
  'a check led to an upgrade from Git': ({ world, taken, upgrades }) =>
    world.policies.isInGit && taken.cause === 'check' && upgrades.length > 0,
  'a patched release was upgraded': ({ world, upgrades }) => world.policies.isPatched && upgrades[0]?.number > 1,
  'a secret at a path was rotated': ({ world: { policies, snapshot }, upgrades: [upgrade] }) =>
    policies.hasLayers && upgrade?.number > 1 && upgrade.values.token !== snapshot.revisions[0]?.values.token,
  'an upgrade was retried after its rollback': ({ made, upgrades }) =>
    upgrades.length > 0 && made.filter((each) => each.isRollback).length > 1,
  'a plan waited for a claim': waitsFor('PersistentVolumeClaim '),
  'a plan waited for a StatefulSet or its claim': waitsFor('-set'),
  'a plan waited for the objects of a CRD': waitsFor('CustomResourceDefinition '),
  'a plan waited for the contents of a namespace': waitsFor(ANNEX),
  'a plan waited for an owned claim': waitsFor(KEEPER),
  'a plan waited under Risky': ({ world, taken, isAwaitingApproval }) =>
    taken.cause && isAwaitingApproval && world.policies.fields.approval === 'Risky',
  'an object turned into a hook': ({ world: { family, snapshot }, upgrades: [upgrade] }) =>
    snapshot.objects.some(({ part, isAdoptable }) => isAdoptable && part && part === family[upgrade?.version]?.hook),
  'a rollback left a claim': (scene) => scene.made[0]?.isRollback && hasStrayClaim(scene),
  'an uninstall left data, and an install adopted it': ({ taken: { afterDeletion }, isReady }) =>
    isReady && afterDeletion?.revisions.length === 0 && afterDeletion.data.length > 0,
  'Purge deleted data': ({ world, taken, lost }) =>
    taken.afterDeletion && world.policies.fields.deletionPolicy === 'Purge' && lost.length > 0,
  'an approval deleted a data object': ({ taken, lost }) => taken.cause === 'approval' && lost.length > 0,
  'an approved plan was compared with what happened': ({ taken, isReady, made }) =>
    taken.plan && isReady && made.length === 1,
  'a check led to an upgrade': ({ taken, upgrades }) => taken.cause === 'check' && upgrades.length > 0,
  'an upgrade was held because it would delete data': ({ world, taken, isAwaitingApproval }) =>
    taken.cause && isAwaitingApproval && world.policies.fields.approval === 'Automatic',
  'a CRD moved from templates/ to crds/': ({ world: { family, snapshot }, upgrades: [upgrade] }) =>
    Object.entries(family[snapshot.revisions[0]?.version]?.crds ?? {}).some(
      ([name, folder]) => folder === 'templates' && family[upgrade?.version]?.crds[name] === 'crds',
    ),
  'a pod started, and the chart became Ready': ({ after, isReady, upgrades }) =>
    isReady && after.pods && upgrades.length > 0,
  'a pod crashed': ({ upgrades }) => upgrades.some(({ values }) => values.fault === 'crash'),
  'a pod never started': ({ upgrades }) => upgrades.some(({ values }) => values.fault === 'no-image'),
  'an edit ended a wait': ({ taken, chart }) =>
    taken.cause === 'edit' && chart.status.history?.[1]?.result === 'Cancelled',
  'a hook failed': ({ upgrades }) => upgrades.some(({ hasFailed }) => hasFailed),
  'a test failed': ({ upgrades }) => upgrades.some(({ testFailed }) => testFailed),
  'a failure was retried': ({ taken, chart }) => taken.cause && chart.status.failures > 1,
  'the policy rolled back': ({ taken, made }) =>
    taken.cause !== 'rollback' && made.some(({ isRollback, hasFailed }) => isRollback && !hasFailed),
  'the policy reinstalled': ({ world, taken, upgrades }) =>
    !taken.afterDeletion && world.snapshot.revisions.length > 0 && upgrades[0]?.number === 1,
  'a Job met an outage': ({ world, taken }) => world.repository.isDown && taken.versions,
  'a chart and its dependency were upgraded in one step': ({ world: { snapshot }, after, upgrades }) =>
    upgrades.length > 0 &&
    snapshot.dependency &&
    snapshot.dependency.revisions[0].uid !== after.dependency.revisions[0].uid,
};

export const SITUATIONS = [...Object.keys(OF_RESULTS), ...OF_STEPS];

export function situationsOf(scene: Scene) {
  const ofStep = (scene.taken.reached ?? []).filter((each) => each !== false);
  return [...Object.keys(OF_RESULTS).filter((name) => OF_RESULTS[name](scene)), ...ofStep];
}
