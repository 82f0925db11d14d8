import { ANNOTATION } from '../../api/names.js';
import { amend, getChart, refOf, refuseIfDeleted } from '../charts.js';
import type { Command } from '../command.js';
import { phaseOf } from '../phase.js';

export const rollback: Command = {
  name: 'rollback',
  args: ['NAME', 'REVISION'],
  flags: ['output'],
  summary: 'Go back to a revision of the release',
  details: `The release stays there until its source or values change, or you use "run".
Returns at once. Follow the rollback with "wait --for=RolledBack".`,

  async run(invocation) {
    const [, revision = ''] = invocation.args;
    if (!/^[1-9]\d{0,8}$/.test(revision)) throw new Error(`REVISION must be a number from 1, not "${revision}"`);
    const chart = await getChart(invocation.connect(), refOf(invocation));
    const { name } = chart.metadata;
    refuseIfDeleted(chart);
    if (phaseOf(chart).reason === 'Ignored') throw new Error(`${name} is ignored, so nothing would roll back`);
    if (!chart.status?.release?.digest) throw new Error(`${name} has never deployed, so it cannot roll back`);

    // A value asks only once, so the time lets the same revision be asked for again.
    const annotations = { [ANNOTATION.rollback]: `${revision}@${new Date().toISOString()}` };
    await amend(invocation, chart, { annotations }, `rollback to revision ${revision} requested`);
    return 0;
  },
};
