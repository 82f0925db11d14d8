/** What must hold after every step. Each function returns its violations. */
import { isDeepStrictEqual } from 'node:util';
import { dataIsKept, dataNamedIn, isJustified, withoutNamespace } from './data-rule.js';
import { failureOf, rendered, type Values } from './family.js';
import { lostBetween, type DataObject, type Release, type Revision, type Snapshot } from './snapshot.js';
import type { Json } from './stage.js';
import type { Taken } from './steps/step.js';
import { PATCHED, readyOf, type World } from './world.js';

/** One step and its result. The world's own `chart` and `snapshot` are still those from before it. */
export interface Scene {
  world: World;
  taken: Taken;
  chart: Json;
  after: Snapshot;
  isReady: boolean;
  isAwaitingApproval: boolean;
  /** Whether a change by hand is still unknown to the controller. */
  isExcused: boolean;
  lost: DataObject[];
  /** The revisions that the controller made in this step, and those of them that are installs or upgrades. */
  made: Revision[];
  upgrades: Revision[];
}

export function sceneOf(world: World, taken: Taken, after: Snapshot): Scene {
  const { snapshot: before, stage, chartName } = world;
  const isNew = ({ uid }: Revision) => !before.revisions.some((each) => each.uid === uid);
  const chart = stage.chart(chartName);
  const made = taken.cause === 'hand' ? [] : after.revisions.filter(isNew);
  const hasLooked = made.length > 0 || taken.cause === 'check' || taken.cause === 'restore';
  return {
    world,
    taken,
    chart,
    after,
    isReady: readyOf(chart).status === 'True',
    isAwaitingApproval: readyOf(chart).reason === 'AwaitingApproval',
    isExcused: taken.cause === 'hand' || (world.hasUnseenChange && !hasLooked),
    lost: lostBetween(before, after),
    made,
    upgrades: made.filter(({ isRollback }) => !isRollback),
  };
}

function readyIsTrue({ world, taken, after, upgrades, isReady, isExcused }: Scene) {
  if (!isReady || isExcused) return [];
  const note = world.policies.isPatched ? PATCHED : undefined;
  const faults = faultsOf(after, taken.versions ?? world.versions.kept(), world.withToken(world.wish.values), note);
  if (faults.length > 0) return faults;
  const [{ version, values }] = after.revisions;
  const member = world.family[version];
  const hooks = member.hook && upgrades.includes(after.revisions[0]) ? [member.hook] : [];
  const missing = [...rendered(member, values), ...hooks].filter(
    (name) => !after.objects.some(({ part }) => part === name),
  );
  const failure = failureOf(member, values, world.policies.fields.test);
  const isServed = !after.pods || isDeepStrictEqual(after.pods, [{ message: values.message, isReady: true }]);
  return [
    ...missing.map((name) => `${name} is missing`),
    ...(failure ? [`its ${failure} cannot have passed`] : []),
    ...(isServed || upgrades.length === 0 ? [] : [`its pods are ${JSON.stringify(after.pods)}`]),
  ];
}

function faultsOf({ revisions: [newest], settings }: Release, versions: string[], values: Values, note = 'chart') {
  if (newest?.status !== 'deployed') return [`the newest revision is ${newest?.status ?? 'missing'}`];
  if (!versions.includes(newest.version)) return [`the release is at ${newest.version}, not ${versions.join(' or ')}`];
  if (!isDeepStrictEqual(newest.values, values)) return [`the release has the values ${JSON.stringify(newest.values)}`];
  const wanted = { version: newest.version, message: values.message, token: values.token ?? '', note };
  return isDeepStrictEqual(settings, wanted) ? [] : [`the live ConfigMap has ${JSON.stringify(settings)}`];
}

function versionIsRight({ taken: { versions }, chart, upgrades, isAwaitingApproval }: Scene) {
  const used = upgrades.map(({ number, version }) => [`revision ${number}`, version]);
  if (isAwaitingApproval && versions) used.push(['the plan', chart.status.plan.chartVersion]);
  return used
    .filter(([, version]) => !versions?.includes(version))
    .map(([what, version]) => `${what} has ${version}, not ${versions?.join(' or ') || 'the version before'}`);
}

function failuresAreHandled({ world, taken, after, made, upgrades }: Scene) {
  const upgradesAgain =
    world.policies.fields.failurePolicy === 'rollbackAndRetry' && made.some((each) => each.isRollback);
  const known = [...after.revisions, ...world.snapshot.revisions];
  const failedTests = upgrades.filter(({ testFailed }) => testFailed).map(({ values }) => values.message);
  const badTargets = (taken.cause === 'rollback' ? [] : made)
    .map(({ rollbackTo }) => known.find(({ number }) => number === rollbackTo))
    .filter((target) => target?.hasFailed || target?.testFailed);
  return [
    ...badTargets.map(({ number }) => `the policy rolled back to revision ${number}, which had failed`),
    ...(new Set(failedTests).size < failedTests.length && !upgradesAgain
      ? ['a failed test was retried as an upgrade']
      : []),
  ];
}

function dependencyGoesFirst({ world, after: { dependency }, upgrades }: Scene) {
  if (!dependency) return [];
  const faults = faultsOf(dependency, ['1.0.0'], world.withToken(world.dependencyValues));
  if (faults.length > 0) return faults.map((fault) => `in the dependency, ${fault}`);
  const deployedAt = world.stage.deployedAt.get(dependency.revisions[0].uid);
  return upgrades
    .filter(({ job }) => !(world.stage.jobs.get(world.name).get(job) > deployedAt))
    .map(({ number }) => `the Job of revision ${number} began before the dependency was deployed`);
}

/** Without this, a controller that refused everything would pass. */
function workGetsDone(scene: Scene) {
  const { world, taken, chart, made, isReady, isAwaitingApproval } = scene;
  const { repository, family, wish, policies } = world;
  const state = `${readyOf(chart).reason}: ${readyOf(chart).message}`;
  if (taken.mustStay && made.length > 0) return ['the release was right, and got a new revision'];
  if (taken.mustStay && !isReady) return [`the release was right, and the chart is ${state}`];

  const isSound = (version: string) =>
    repository.published.has(version) &&
    !world.collides(version) &&
    !failureOf(family[version], wish.values, policies.fields.test);
  const mustDeploy = taken.mustDeploy && !repository.isDown && taken.versions.length > 0;
  if (isReady || !mustDeploy || !taken.versions.every(isSound)) return [];
  return isAwaitingApproval && mayWait(scene) ? [] : [`nothing is in the way, yet ${state}`];
}

/** After an approval, only data that has appeared since the plan is a cause to wait again. */
function mayWait({ world, taken, chart: { status }, after }: Scene) {
  const named = dataNamedIn(status.plan);
  if (!named.every((name) => isJustified(name, after))) return false;
  if (taken.cause === 'approval') return named.some((name) => !world.approval.named.includes(name));
  const { approval } = world.policies.fields;
  return named.length > 0 || approval === 'Manual' || (approval === 'Risky' && status.plan.risks?.length > 0);
}

function deletionIsCarriedOut({ world: { policies, family, snapshot, isSteady }, taken: { afterDeletion } }: Scene) {
  if (!afterDeletion || !isSteady) return [];
  const { deletionPolicy } = policies.fields;
  const isLeft = afterDeletion.revisions.length > 0 || !!afterDeletion.settings;
  if (isLeft !== (deletionPolicy === 'Orphan')) return [`the release was ${isLeft ? 'left' : 'uninstalled'}`];
  if (deletionPolicy !== 'Purge') return [];
  const [{ version, values }] = snapshot.revisions;
  const parts = rendered(family[version], values);
  return [
    ...afterDeletion.objects.filter(({ part }) => parts.includes(part)),
    ...afterDeletion.data.filter(({ holder }) => parts.includes(holder)),
  ].map(({ name }) => `Purge left ${name}`);
}

/** For an approved upgrade that went through at its first try. */
function planCameTrue({ world, taken: { plan }, after, made, isReady }: Scene) {
  if (!plan || !isReady || made.length > 1) return [];
  const [before, now] = [world.snapshot, after].map(
    ({ objects }) => new Map(objects.map((each) => [each.name, each.content])),
  );
  // A hook is replaced and not changed, and what a part takes along is no object of the chart.
  const { hook } = world.family[made[0]?.version] ?? {};
  const uncompared = [
    ...[...world.snapshot.objects, ...after.objects].filter(({ part }) => hook && part === hook),
    ...world.snapshot.data.filter(({ holder }) => holder),
    // The invariant on Ready looks at its pods.
    { name: `Deployment ${world.name}-server` },
  ].map(({ name }) => name);
  const happened = [...new Set([...before.keys(), ...now.keys()])]
    .filter((name) => before.get(name) !== now.get(name) && !uncompared.includes(name))
    .map((name) => `${!before.has(name) ? 'Add' : now.has(name) ? 'Change' : 'Remove'} ${name}`);
  const listed = plan.changes
    .filter((change) => !change.hook && !uncompared.includes(withoutNamespace(change.object)))
    .map(({ action, object }) => `${action} ${object}`);
  const isWhole = plan.changes.length === plan.add + plan.change + plan.remove;
  return isWhole && isDeepStrictEqual(listed.sort(), happened.sort())
    ? []
    : [`it listed [${listed.join(', ')}], but what happened is [${happened.join(', ')}]`];
}

function driftIsTrue({ world, taken: { cause, tampered }, chart, made, isReady }: Scene) {
  if (cause !== 'check' || !world.looksForDrift) return [];
  const { reason, message } = chart.status.conditions.find(({ type }) => type === 'Drifted');
  const said = `the check says ${reason}: ${message}`;
  if (!tampered)
    return world.isSteady && isReady && made.length === 0 && reason !== 'NoDrift'
      ? [`nothing was touched, but ${said}`]
      : [];

  const { object, isToBeRepaired, wasRepaired } = tampered;
  const isFound =
    reason === (isToBeRepaired ? 'DriftCorrected' : 'DriftDetected') && message.includes(`${object.name}:`);
  return [
    ...(isFound && chart.status.check.drift.count === 1 ? [] : [`only ${object.name} was touched, but ${said}`]),
    ...(wasRepaired === isToBeRepaired ? [] : [`${object.name} was ${wasRepaired ? '' : 'not '}repaired`]),
  ];
}

const INVARIANTS = {
  Data: dataIsKept,
  Ready: readyIsTrue,
  Version: versionIsRight,
  Failure: failuresAreHandled,
  Order: dependencyGoesFirst,
  Progress: workGetsDone,
  Deletion: deletionIsCarriedOut,
  Plan: planCameTrue,
  Drift: driftIsTrue,
};

export function violationsOf(scene: Scene) {
  return Object.entries(INVARIANTS).flatMap(([name, check]) => check(scene).map((text) => `${name}: ${text}`));
}
