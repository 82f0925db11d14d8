/** What must hold after every step. Each function returns its violations. */
import { isDeepStrictEqual } from 'node:util';
import { failureOf, holds, rendered, type Values } from './family.js';
import type { DataObject, Release, Revision, Snapshot } from './snapshot.js';
import type { Json } from './stage.js';
import { deletionsIn } from './steps/requests.js';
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
  const { snapshot: before, stage, name } = world;
  const notIn = (old: { uid: string }[]) => (each: { uid: string }) => !old.some(({ uid }) => uid === each.uid);
  const chart = stage.chart(name);
  const made = taken.cause === 'hand' ? [] : after.revisions.filter(notIn(before.revisions));
  const hasLooked = made.length > 0 || taken.cause === 'check' || taken.cause === 'restore';
  return {
    world,
    taken,
    chart,
    after,
    isReady: readyOf(chart).status === 'True',
    isAwaitingApproval: readyOf(chart).reason === 'AwaitingApproval',
    isExcused: taken.cause === 'hand' || (world.hasUnseenChange && !hasLooked),
    lost: after.gone.filter(notIn(before.gone)),
    made,
    upgrades: made.filter(({ isRollback }) => !isRollback),
  };
}

function dataIsKept(scene: Scene) {
  return scene.lost
    .filter((object) => !wasAskedFor(scene, object) && !wasReinstalled(scene, object))
    .map(({ fullName }) => `${fullName} was deleted, and nobody asked for that`);
}

function wasAskedFor({ world, taken, upgrades }: Scene, { name, fullName }: DataObject) {
  const lacksIt = ({ version, values }: Revision) => !holds(world.family[version], values, name);
  if (taken.cause === 'hand' || taken.tampered?.object.name.endsWith(` ${fullName}`)) return true;
  if (taken.cause === 'rollback') return lacksIt(taken.target);
  const isAllowed =
    taken.approved?.some((object) => object.endsWith(fullName)) ??
    (taken.cause === 'edit' && world.policies.fields.approval !== 'Manual');
  return isAllowed && upgrades.some(lacksIt);
}

/** Each upgrade that fails allows a reinstall. A test that fails allows only one, since its retries are not upgrades. */
function wasReinstalled({ world: { family, policies }, upgrades: [upgrade], lost }: Scene, { name }: DataObject) {
  if (policies.fields.failurePolicy !== 'reinstall' || !upgrade) return false;
  const member = family[upgrade.version];
  const failure = failureOf(member, upgrade.values, policies.fields.test);
  const times = lost.filter((each) => each.name === name).length;
  return member.crds[name] !== 'crds' && (failure === 'hook' || (failure === 'test' && times === 1));
}

function readyIsTrue({ world, taken, after, isReady, isExcused }: Scene) {
  if (!isReady || isExcused) return [];
  const note = world.policies.isPatched ? PATCHED : undefined;
  const faults = faultsOf(after, taken.versions ?? world.versions.kept(), world.withToken(world.wish.values), note);
  if (faults.length > 0) return faults;
  const [{ version, values }] = after.revisions;
  const member = world.family[version];
  const missing = rendered(member, values).filter((name) => !after.data.some((each) => each.name === name));
  const failure = failureOf(member, values, world.policies.fields.test);
  return [...missing.map((name) => `${name} is missing`), ...(failure ? [`its ${failure} cannot have passed`] : [])];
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
  const badTargets = (taken.cause === 'rollback' ? [] : made)
    .map(({ rollbackTo }) => known.find(({ number }) => number === rollbackTo))
    .filter((target) => target?.hasFailed || target?.testFailed);
  return [
    ...badTargets.map(({ number }) => `the policy rolled back to revision ${number}, which had failed`),
    ...(upgrades.filter(({ testFailed }) => testFailed).length > 1 && !upgradesAgain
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
function workGetsDone({ world, taken, chart, made, isReady, isAwaitingApproval }: Scene) {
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
  const isPlainEdit = taken.cause === 'edit' && world.isSteady;
  const mayWait = policies.fields.approval === 'Manual' || (deletionsIn(chart).length > 0 && !isPlainEdit);
  return isAwaitingApproval && mayWait && taken.cause !== 'approval' ? [] : [`nothing is in the way, yet ${state}`];
}

/** For an approved upgrade that went through at its first try. */
function planCameTrue({ world, taken: { plan }, after, made, isReady }: Scene) {
  if (!plan || !isReady || made.length > 1) return [];
  const [before, now] = [world.snapshot, after].map(
    ({ objects }) => new Map(objects.map((each) => [each.name, each.content])),
  );
  const happened = [...new Set([...before.keys(), ...now.keys()])]
    .filter((name) => before.get(name) !== now.get(name))
    .map((name) => `${!before.has(name) ? 'Add' : now.has(name) ? 'Change' : 'Remove'} ${name}`);
  const listed = plan.changes.filter(({ hook }) => !hook).map(({ action, object }) => `${action} ${object}`);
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
  Plan: planCameTrue,
  Drift: driftIsTrue,
};

export function violationsOf(scene: Scene) {
  return Object.entries(INVARIANTS).flatMap(([name, check]) => check(scene).map((text) => `${name}: ${text}`));
}
