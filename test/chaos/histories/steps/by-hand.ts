/** Helm run by hand, which the controller is not told of. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../../support/command.js';
import { rendered, VERSIONS } from '../family.js';
import type { World } from '../world.js';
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
function rollbackTargets({ snapshot: { revisions, objects }, family }: World) {
  const [deployed, ...older] = revisions.map((each) => ({ ...each, has: rendered(family[each.version], each.values) }));
  const strays = objects.filter(({ part }) => !deployed.has.includes(part));
  return older.filter(({ hasFailed, has }) => !hasFailed && !strays.some(({ part }) => has.includes(part)));
}

async function runHelm(world: World, announce: (text: string) => void) {
  const { dice, versions } = world;
  const targets = rollbackTargets(world);
  const possible = VERSIONS.filter((each) => !world.collides(each));
  const verb = dice.weighted({
    upgrade: possible.length > 0 ? 3 : 0,
    rollback: targets.length > 0 ? 4 : 0,
    uninstall: 1,
  });
  if (verb === 'upgrade') {
    const version = dice.chance(0.5) && possible.includes(versions.floor) ? versions.floor : dice.pick(possible);
    announce(`helm upgrade by hand, to ${version} with another message`);
    await upgradeByHand(world, version);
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
}

export const helmByHand: Step = {
  weight: ({ isSteady, policies }) => (!isSteady ? 0 : policies.fields.interval ? 2.5 : 1),
  async take(world, announce) {
    const deletedByHand = await world.byHand(() => runHelm(world, announce));
    await world.restAfterNotice();
    return { cause: 'hand', deletedByHand };
  },
};
