/** Steps in which the repository changes, and the check that looks at it. */
import semver from 'semver';
import { VERSIONS } from '../family.js';
import type { World } from '../world.js';
import type { Step } from './step.js';

const DAY_MS = 86_400_000;

const unpublished = ({ repository }: World) => VERSIONS.filter((version) => !repository.published.has(version));

/** The deployed version is no longer listed, and the range gives a lower one. */
function hasOnlyLower({ versions: { floor }, repository, wish }: World) {
  const newest = repository.newest(wish.version);
  return !!floor && !!newest && semver.lt(newest, floor);
}

export const publish: Step = {
  weight(world) {
    if (unpublished(world).length === 0) return 0;
    return world.versions.newer() || semver.valid(world.wish.version) ? 1.5 : 9;
  },
  async take(world, announce) {
    const choices = unpublished(world);
    const next = choices.find((version) => semver.gt(version, world.versions.floor ?? '0.0.0'));
    const version = next && world.dice.chance(0.7) ? next : world.dice.pick(choices);
    announce(`publish ${version}`);
    await world.repository.publish(version);
    return {};
  },
};

export const withdraw: Step = {
  weight({ repository, versions: { floor } }) {
    if (repository.published.size < 2) return 0;
    return floor !== VERSIONS[0] && repository.published.has(floor) ? 4 : 0.7;
  },
  async take({ repository, dice, chart }, announce) {
    const inUse = chart.status.plan?.chartVersion ?? chart.status.release?.chartVersion;
    const version = repository.published.has(inUse) && dice.chance(0.7) ? inUse : dice.pick([...repository.published]);
    announce(`withdraw ${version}`);
    await repository.withdraw(version);
    return {};
  },
};

export const outage: Step = {
  weight: ({ repository }) => (repository.isDown ? 20 : 1),
  async take({ repository }, announce) {
    repository.isDown = !repository.isDown;
    announce(repository.isDown ? 'take the repository down' : 'bring the repository back');
    return {};
  },
};

export async function letIntervalPass(world: World) {
  const at = new Date(Date.now() - DAY_MS).toISOString();
  const written = await world.patchStatus({
    // The released formats count the interval from the end of the last Job.
    ...(world.chart.status.attempt ? { attempt: { outcome: { at } } } : { intervalStartedAt: at }),
    ...(world.chart.status.check && { check: { at } }),
  });
  // The controller runs no check that could find nothing.
  const mayFindNothing = semver.valid(world.wish.version) && !world.policies.isInGit && !world.looksForDrift;
  await (mayFindNothing ? world.restAfterLook() : world.rest(written, { afterJob: true }));
}

export const check: Step = {
  weight(world) {
    const isChecked = world.isReady || ['ReleaseMissing', 'ReleaseChanged'].includes(world.reason);
    if (!world.policies.fields.interval || !isChecked) return 0;
    if (!world.isReady) return world.hasUnseenChange ? 22 : 1;
    const isWarningDue = hasOnlyLower(world) && !world.chart.status.check?.warning;
    if (world.hasUnseenChange || world.versions.newer() || isWarningDue) return 22;
    return world.wasJustUpgraded && world.looksForDrift ? 6 : 0.7;
  },
  async take(world, announce) {
    announce('let the interval pass');
    const { versions, repository, isSteady, policies } = world;
    await letIntervalPass(world);

    const newer = repository.isDown ? undefined : versions.newer();
    const reached = [
      isSteady && !repository.isDown && hasOnlyLower(world) && 'a check found only lower versions',
      world.hasUnseenChange && 'a check followed a change by hand',
      world.wasJustUpgraded && world.looksForDrift && !newer && 'a check for drift came straight after an upgrade',
    ];
    if (isSteady && !newer) return { cause: 'check', versions: versions.kept(), mustStay: true, reached };
    versions.open(newer);
    return {
      cause: 'check',
      versions: isSteady && !world.collides(newer) ? [newer] : versions.kept(),
      mustDeploy: isSteady || policies.fields.driftPolicy === 'Correct',
      reached,
    };
  },
};
