import { holdOn } from '../../api/chart.js';
import { ANNOTATION } from '../../api/names.js';
import { amend, getChart, refOf, refuseIfDeleted } from '../charts.js';
import type { Command } from '../command.js';
import { phaseOf } from '../phase.js';

export const run: Command = {
  name: 'run',
  args: ['NAME'],
  flags: ['output'],
  summary: 'Run Helm again, though nothing has changed',
  details: 'Returns at once. Follow the run with "wait" or "logs -f".',

  async run(invocation) {
    const chart = await getChart(invocation.connect(), refOf(invocation));
    refuseIfDeleted(chart);
    if (phaseOf(chart).reason === 'Ignored') throw new Error(`${chart.metadata.name} is ignored, so nothing would run`);
    if (holdOn(chart)) throw new Error(`${chart.metadata.name} is held, so nothing would run: use "resume" first`);
    await amend(invocation, chart, { annotations: { [ANNOTATION.run]: new Date().toISOString() } }, 'run requested');
    return 0;
  },
};
