/** Steps in which a person changes what the HelmChart asks for. */
import { isDeepStrictEqual } from 'node:util';
import { attemptOf, recordOf } from '../../../support/record.js';
import { failureOf, VERSIONS, type Values } from '../family.js';
import type { Wish, World } from '../world.js';
import type { Step, Taken } from './step.js';

const RANGES = ['1.x', '2.x', '>=1.0.0'];

export const describeWish = ({ version, values }: Wish) => `version ${version}, values ${JSON.stringify(values)}`;

/** The first step of every history. */
export const create: Step['take'] = async (world, announce) => {
  const { dice, repository, policies } = world;
  if (policies.isInGit) await repository.commitAll();
  for (const version of VERSIONS)
    if (version === '1.0.0' || dice.chance(version === '2.0.0' ? 0.6 : 0.15)) await repository.publish(version);
  const values = { message: 'first', scratch: dice.chance(0.3), fault: 'none' } as const;
  world.wish = { version: dice.chance(0.8) ? '1.x' : '1.0.0', values };
  announce(`publish ${[...repository.published].join(' and ')}, and create with ${describeWish(world.wish)}`);
  if (policies.hasSecret) await world.writeSecret();
  if (policies.hasLayers) await world.writeBaseValues();
  const written = await world.createChart();
  if (world.dependency) await world.rest(await world.createDependency());
  await world.rest(written);
  return { cause: 'edit', versions: world.versions.resolved(), mustDeploy: true };
};

function afterValueEdit({ versions, isHeldAfterCheck }: World): Taken {
  return {
    cause: 'edit',
    versions: isHeldAfterCheck ? [versions.floor] : versions.kept(),
    mustDeploy: true,
    reached: [
      versions.isSettled && !!versions.newer() && 'a value was edited while a newer version was published',
      isHeldAfterCheck && 'a value was edited while an upgrade was held',
    ],
  };
}

async function edit(world: World, wish: Wish, meanwhile?: () => Promise<unknown>): Promise<Taken> {
  const keepsVersion = wish.version === world.wish.version;
  [world.formerWish, world.wish] = [world.wish, wish];
  const written = await world.patchChart({ spec: world.fieldsFor(wish) });
  await meanwhile?.();
  await world.rest(written);
  return keepsVersion
    ? afterValueEdit(world)
    : { cause: 'edit', versions: world.versions.resolved(), mustDeploy: true };
}

/** Always with a new message, and without the fault that the last values had. */
export function nextValues(world: World): Values {
  const { dice, wish, policies } = world;
  const ofPods = world.hasServer && { crash: 3, 'no-image': 3 };
  const fault = dice.weighted({
    none: 12,
    'pre-hook': 1,
    'post-hook': 1,
    test: policies.fields.test ? 6 : 0,
    ...ofPods,
  });
  return { message: world.fresh('edit'), scratch: wish.values.scratch !== dice.chance(0.35), fault };
}

const hasFailed = ({ chart }: World) => chart.status.status === 'Failed';

export const editValues: Step = {
  weight: (world) => (world.isHeldAfterCheck ? 15 : world.versions.newer() || world.reason === 'RolledBack' ? 4 : 2),
  take(world, announce) {
    const values = nextValues(world);
    announce(`edit the values to ${JSON.stringify(values)}`);
    return edit(world, { ...world.wish, values });
  },
};

function otherVersions({ repository, wish }: World) {
  return [...RANGES, ...VERSIONS].filter((each) => each !== wish.version && repository.newest(each));
}

export const editVersion: Step = {
  weight(world) {
    const { wish, family, repository, policies } = world;
    const member = family[repository.newest(wish.version)];
    const isStuck = !member || failureOf(member, { ...wish.values, fault: 'none' }, policies.fields.test);
    return otherVersions(world).length === 0 ? 0 : hasFailed(world) && isStuck ? 8 : 2;
  },
  take(world, announce) {
    const weights = otherVersions(world).map((each) => [each, RANGES.includes(each) ? 2 : 1]);
    const version = world.dice.weighted<string>(Object.fromEntries(weights));
    announce(`edit the version to ${version}`);
    return edit(world, { ...world.wish, version });
  },
};

export const editDuringJob: Step = {
  weight: () => 2.5,
  async take(world, announce) {
    const { dice, stage, chartName, wish } = world;
    const others = otherVersions(world);
    const version = others.length > 0 && dice.chance(0.5) ? dice.pick(others) : wish.version;
    const [first, second] = [nextValues(world), nextValues(world)];
    announce(`edit to ${describeWish({ version, values: first })}, and during its Job to ${JSON.stringify(second)}`);
    const { metadata } = await world.patchChart({ spec: world.fieldsFor({ version, values: first }) });
    const attempt = () => attemptOf(stage.chart(chartName).status);
    await stage.until(
      () => attempt()?.generation === metadata.generation && (attempt().outcome || stage.hasBegun(attempt().jobName)),
      () => `the Job of the first edit to begin: ${JSON.stringify(stage.chart(chartName).status)}`,
    );
    const isRunning = !attempt().outcome;
    const taken = await edit(world, { version, values: second });
    return { ...taken, reached: [...(taken.reached ?? []), isRunning && 'an edit came while Helm ran'] };
  },
};

export const revert: Step = {
  weight(world) {
    if (!world.formerWish || isDeepStrictEqual(world.formerWish, world.wish)) return 0;
    return hasFailed(world) ? 10 : 1;
  },
  async take(world, announce) {
    announce(`revert to ${describeWish(world.formerWish)}`);
    const taken = await edit(world, world.formerWish);
    world.formerWish = undefined;
    return {
      ...taken,
      reached: [...(taken.reached ?? []), hasFailed(world) && 'an edit that had failed was reverted'],
    };
  },
};

export const editBoth: Step = {
  weight: ({ dependency }) => (dependency ? 2 : 0),
  take(world, announce) {
    const message = world.fresh('both');
    announce(`edit the message to ${message}, and then that of the dependency`);
    const values = (world.dependencyValues = { ...world.dependencyValues, message });
    return edit(world, { ...world.wish, values: { ...world.wish.values, message } }, async () =>
      world.rest(await world.stage.patch('helmcharts', world.dependency, { spec: { values } })),
    );
  },
};

export const rotateSecret: Step = {
  weight: ({ policies, dependency }) => (dependency ? 6 : policies.hasSecret ? 2 : 0),
  async take(world, announce) {
    announce('rotate the Secret');
    const charts = [world.chartName, world.dependency].filter(Boolean).map((name) => world.stage.chart(name));
    const isRolledBack = recordOf(world.chart.status).attempt?.action === 'Rollback';
    await world.writeSecret();
    for (const chart of charts.slice(isRolledBack ? 1 : 0).toReversed()) await world.rest(chart, { afterJob: true });
    if (!isRolledBack) return afterValueEdit(world);
    // With no versions, any upgrade is a violation.
    await world.restAfterLook();
    return { cause: 'edit' };
  },
};
