import { ACTIONS } from '../../api/actions.js';
import { holdOn, type HelmChart } from '../../api/chart.js';
import { ANNOTATION } from '../../api/names.js';
import { amend, getChart, refOf, refuseIfDeleted } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { phaseOf } from '../charts/phase.js';

export const rollback: Command = {
  name: 'rollback',
  args: ['NAME', '[REVISION]'],
  flags: ['hold', 'output'],
  summary: 'Go back to a revision of the release',
  details: `Without a REVISION, it goes to the last good one before the newest.
The release stays there until its source or values change, or you use "run". With --hold, it stays until "resume".
Returns at once. Follow the rollback with "wait --for=RolledBack".`,

  async run(invocation) {
    const [, given] = invocation.args;
    if (given && !/^[1-9]\d{0,8}$/.test(given)) throw new Error(`REVISION must be a number from 1, not "${given}"`);
    const chart = await getChart(invocation.connect(), refOf(invocation));
    const { name } = chart.metadata;
    refuseIfDeleted(chart);
    if (phaseOf(chart).reason === 'Ignored') throw new Error(`${name} is ignored, so nothing would roll back`);
    if (!chart.status?.release?.digest) throw new Error(`${name} has never deployed, so it cannot roll back`);
    const revision = given ?? lastGood(chart);

    // A value asks only once, so the time lets the same revision be asked for again.
    const annotations = {
      [ANNOTATION.rollback]: `${revision}@${new Date().toISOString()}`,
      ...(invocation.flags.hold && { [ANNOTATION.hold]: holdOn(chart) ?? `rolled back to revision ${revision}` }),
    };
    await amend(invocation, chart, { annotations }, `rollback to revision ${revision} requested`);
    return 0;
  },
};

function lastGood({ metadata: { name }, status: { attempt, release } = {} }: HelmChart): number {
  // What is the newest revision now may not be when the rollback begins.
  if (attempt && !attempt.outcome && ACTIONS[attempt.action].changesRelease)
    throw new Error(
      `a Job is changing the release of ${name}, so name a REVISION. The deployed one is ${release?.revision ?? 'unknown'}`,
    );
  if (!release?.previousRevision)
    throw new Error(`no earlier good revision of ${name} is known, so name a REVISION from "helm history"`);
  return release.previousRevision;
}
