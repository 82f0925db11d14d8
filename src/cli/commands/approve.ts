import { counts } from '../../api/changes.js';
import { ANNOTATION } from '../../api/names.js';
import { hasCode } from '../../kube/transport.js';
import { amend, getChart, refOf } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { noPlan } from '../output/plan.js';
import { pendingPlan } from '../charts/phase.js';

export const approve: Command = {
  name: 'approve',
  args: ['NAME', '[ID]'],
  flags: ['output'],
  summary: 'Apply the plan that is pending',
  details: 'Give the ID that "diff" printed, to be sure of approving the plan that you read.',

  async run(invocation) {
    const [, id] = invocation.args;
    const chart = await getChart(invocation.connect(), refOf(invocation));
    const { name, resourceVersion } = chart.metadata;
    const plan = pendingPlan(chart);
    if (!plan) throw new Error(noPlan(chart));
    if (id && id !== plan.id) throw new Error(`the pending plan of ${name} is ${plan.id}, not ${id}: read its diff`);

    const patch = { resourceVersion, annotations: { [ANNOTATION.approve]: plan.id } };
    await amend(invocation, chart, patch, `plan ${plan.id} approved: ${counts(plan)}`).catch((error: unknown) => {
      throw hasCode(error, 409) ? new Error(`${name} changed just now, so nothing was approved: try again`) : error;
    });
    return 0;
  },
};
