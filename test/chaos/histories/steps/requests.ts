/** Steps in which a person sets an annotation. */
import { attemptOf, recordOf } from '../../../support/record.js';
import { dataNamedIn } from '../data-rule.js';
import { sourceOf, type World } from '../world.js';
import type { Step } from './step.js';

function annotate(world: World, name: string, value: string) {
  return world.patchChart({ metadata: { annotations: { [`helm.kubedex.com/${name}`]: value } } });
}

export const approve: Step = {
  weight: ({ reason, isHeldAfterCheck }) => (reason !== 'AwaitingApproval' ? 0 : isHeldAfterCheck ? 15 : 30),
  async take(world, announce) {
    const { plan } = world.chart.status;
    const { id, chartVersion } = plan;
    const named = dataNamedIn(plan);
    world.approval = { inputs: world.inputs, named };
    announce(`approve the plan for ${chartVersion}, which deletes ${named.join(' and ') || 'no data'}`);
    await world.rest(await annotate(world, 'approve', id), { afterJob: true });
    return { cause: 'approval', versions: [chartVersion], mustDeploy: true, plan };
  },
};

export const run: Step = {
  weight: ({ chart }) => ({ AwaitingApproval: 5, Failed: 1.5 })[chart.status.status] ?? 0.5,
  async take(world, announce) {
    announce('set the run annotation');
    await world.rest(await annotate(world, 'run', world.fresh('latest')), { afterJob: true });
    return { cause: 'edit', versions: world.versions.resolved(), mustDeploy: true };
  },
};

const targetsOf = ({ snapshot }: World) => snapshot.revisions.slice(1).filter(({ hasFailed }) => !hasFailed);

export const rollBack: Step = {
  weight: (world) => (recordOf(world.chart.status).release?.digest && targetsOf(world).length > 0 ? 2.5 : 0),
  async take(world, announce) {
    const target = world.dice.pick(targetsOf(world));
    announce(`ask for a rollback to revision ${target.number}`);
    await annotate(world, 'rollback', `${target.number}@${world.fresh('again')}`);
    const { status } = await world.restAfterLook();
    const isDone = attemptOf(status).action === 'Rollback' && attemptOf(status).outcome.result === 'Succeeded';
    if (isDone && world.sources.get(target.uid) === sourceOf(world.chart)) world.versions.settle(target.version);
    else world.versions.forget(target.version);
    return { cause: 'rollback', reached: [isDone && 'a rollback that was asked for succeeded'] };
  },
};
