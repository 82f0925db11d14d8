import { ANNOTATION } from '../../api/names.js';
import { amend, getChart, refOf, refuseIfDeleted } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';

export const hold: Command = {
  name: 'hold',
  args: ['NAME', '[REASON]'],
  flags: ['output'],
  summary: 'Keep the release as it is, until "resume"',
  details: 'Only a rollback or a deletion changes a release that is held. A Job that is running finishes.',

  async run(invocation) {
    const [, reason = `held by hand at ${new Date().toISOString()}`] = invocation.args;
    const chart = await getChart(invocation.connect(), refOf(invocation));
    refuseIfDeleted(chart);
    await amend(invocation, chart, { annotations: { [ANNOTATION.hold]: reason } }, 'held');
    return 0;
  },
};

export const resume: Command = {
  name: 'resume',
  args: ['NAME'],
  flags: ['output'],
  summary: 'End a hold',
  details: 'Whatever has changed meanwhile is then applied. If nothing has, a rollback stays in place.',

  async run(invocation) {
    const chart = await getChart(invocation.connect(), refOf(invocation));
    const wasHeld = chart.metadata.annotations?.[ANNOTATION.hold] !== undefined;
    await amend(invocation, chart, { annotations: { [ANNOTATION.hold]: null } }, wasHeld ? 'resumed' : 'was not held');
    return 0;
  },
};
