import { holdOn } from '../../api/chart.js';
import { ANNOTATION, LATEST } from '../../api/names.js';
import { amend, getChart, refOf, refuseIfDeleted } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { phaseOf } from '../charts/phase.js';

export const run: Command = {
  name: 'run',
  args: ['NAME'],
  flags: ['latest', 'output'],
  summary: 'Run Helm again, though nothing has changed',
  details: `The chart's version stays as it is, unless you pass --latest.
Returns at once. Follow the run with "wait" or "logs -f".`,

  async run(invocation) {
    const chart = await getChart(invocation.connect(), refOf(invocation));
    refuseIfDeleted(chart);
    if (phaseOf(chart).reason === 'Ignored') throw new Error(`${chart.metadata.name} is ignored, so nothing would run`);
    if (holdOn(chart)) throw new Error(`${chart.metadata.name} is held, so nothing would run: use "resume" first`);
    const value = `${invocation.flags.latest ? `${LATEST}@` : ''}${new Date().toISOString()}`;
    await amend(invocation, chart, { annotations: { [ANNOTATION.run]: value } }, 'run requested');
    return 0;
  },
};
