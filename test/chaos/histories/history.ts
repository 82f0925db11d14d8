/** Runs the history of one seed: takes a step, lets it come to rest, and judges the result. */
import { describeMember } from './family.js';
import { sceneOf, violationsOf, type Scene } from './invariants.js';
import { situationsOf } from './situations.js';
import type { Revision } from './snapshot.js';
import type { Stage } from './stage.js';
import { helmByHand } from './steps/by-hand.js';
import { create, editBoth, editDuringJob, editValues, editVersion, revert, rotateSecret } from './steps/edits.js';
import { deleteAndApply, rename, restore } from './steps/replacements.js';
import { approve, rollBack, run } from './steps/requests.js';
import { check, outage, publish, withdraw } from './steps/source.js';
import type { Step } from './steps/step.js';
import { scaleByHand, tamper } from './steps/tamper.js';
import { readyOf, sourceOf, World } from './world.js';

const STEPS: Record<string, Step> = {
  ...{ editValues, editVersion, revert, editBoth, editDuringJob, rotateSecret },
  ...{ approve, run, rollBack },
  ...{ publish, withdraw, outage, check },
  ...{ restore, rename, deleteAndApply },
  ...{ helmByHand, tamper, scaleByHand },
};

const LOG_LINES = 8;

export interface Result {
  steps: number;
  jobs: number;
  violations: string[];
  situations: string[];
  /** The charts, the policies, and each step with its result. */
  story: string[];
}

/** Takes `length` steps after the creation, or stops at the first violation. */
export async function runHistory(stage: Stage, seed: number, length: number): Promise<Result> {
  const world = new World(stage, seed);
  const { fields, ...others } = world.policies;
  const story = [
    ...Object.entries(world.family).map(([version, member]) => `${version}: ${describeMember(member)}`),
    JSON.stringify({ ...fields, ...others }),
  ];
  const result = { steps: -1, violations: [], situations: [], story };
  try {
    while (result.steps < length && result.violations.length === 0) {
      const take = ++result.steps === 0 ? create : nextStep(world).take;
      const taken = await take(world, (text) => story.push(`${result.steps}. ${text}`));
      const scene = sceneOf(world, taken, await observe(world));
      if (taken.cause) story.push(`     ${describeResult(scene)}`);
      result.violations.push(...violationsOf(scene));
      result.situations.push(...situationsOf(scene));
      remember(scene);
      const arrived = await world.guests.moveIn();
      if (arrived.length > 0) story.push(`     someone creates ${arrived.join(' and ')}`);
    }
  } catch (error) {
    result.violations.push(`The step did not end: ${error.message}`);
  }
  const log = result.violations.length > 0 && stage.controller.jobLog(stage.chart(world.chartName)?.status?.jobName);
  if (log)
    story.push(
      'The log of the last Job ends with:',
      ...log
        .trimEnd()
        .split('\n')
        .slice(-LOG_LINES)
        .map((line) => `     ${line}`),
    );
  await world.destroy();
  return { ...result, jobs: world.jobCount };
}

function nextStep(world: World) {
  const weights = Object.entries(STEPS).map(([name, step]) => [name, step.weight(world)]);
  return STEPS[world.dice.weighted<string>(Object.fromEntries(weights))];
}

/** Returns once the watches have caught up with it, so that they can tell what happened on the way. */
async function observe(world: World) {
  const { stage } = world;
  const snapshot = await world.observe();
  const revisions = snapshot.dependency?.revisions ?? [];
  const claims = snapshot.data.filter(({ name }) => name.startsWith('PersistentVolumeClaim '));
  const isKnown = ({ uid, status }: Revision) => status !== 'deployed' || stage.deployedAt.has(uid);
  await stage.until(
    () => revisions.every(isKnown) && claims.every(({ uid }) => stage.claimsSeen.has(uid)),
    () => 'the watches to catch up',
  );
  return snapshot;
}

function remember({ world, taken, chart, after, upgrades, isReady, isExcused, isAwaitingApproval }: Scene) {
  if (taken.cause) {
    const isAutomatic = world.policies.fields.approval === 'Automatic';
    world.isHeldAfterCheck = taken.cause === 'check' && !!world.versions.floor && isAutomatic && isAwaitingApproval;
    if (isReady && !isExcused) {
      world.versions.settle(after.revisions[0]?.version);
      world.backups.push(chart);
    }
  }
  if (isReady || world.approval?.inputs !== world.inputs) world.approval = undefined;
  for (const { uid } of upgrades) world.sources.set(uid, sourceOf(chart));
  Object.assign(world, { chart, snapshot: after, hasUnseenChange: isExcused });
  world.wasJustUpgraded = isReady && upgrades.length > 0;
}

function describeResult({ chart, after, lost }: Scene) {
  const revisions = after.revisions.map(
    ({ number, version, status, rollbackTo, testFailed }) =>
      `${number} ${version} ${status}${rollbackTo ? ` (copy of ${rollbackTo})` : ''}${testFailed ? ' (test failed)' : ''}`,
  );
  return [
    readyOf(chart).reason,
    `revisions: ${revisions.slice(0, 3).join(', ') || 'none'}`,
    `parts: ${after.objects.flatMap(({ part }) => part ?? []).join(' ') || 'none'}`,
    ...(lost.length > 0 ? [`deleted: ${lost.map(({ name }) => name).join(', ')}`] : []),
  ].join('; ');
}
