/** Derives a HelmChart's phase from its status, ignoring results from before the latest edit or request. */
import { approves, holdOn, requestedRollback, type HelmChart } from '../../api/chart.js';
import { ANNOTATION } from '../../api/names.js';
import { headline } from '../../api/status/changes.js';
import { readRecord } from '../../api/status/record.js';
import type { Condition, ProposedPlan } from '../../api/status/status.js';
import { digest } from '../../job/digest.js';
import type { Style } from '../output/text.js';

export interface ChartPhase {
  /** A `Held` chart waits for a person, as after a hold or a rollback, and will not become Ready by itself. */
  phase: 'Ready' | 'Progressing' | 'Held' | 'Failed';
  /** A condition's reason, or `Pending` if the controller has not handled the latest request. */
  reason: string;
  message: string;
}

export const STYLE_OF: Record<ChartPhase['phase'], Style> = {
  Ready: 'green',
  Progressing: 'yellow',
  Held: 'cyan',
  Failed: 'red',
};

const RESULTS_OF_A_JOB = [
  'Deployed',
  'ReleaseMissing',
  'ReleaseChanged',
  'RolledBack',
  'AwaitingApproval',
  'AwaitingWindow',
  'Held',
  'JobBlocked',
];

export function phaseOf(chart: HelmChart): ChartPhase {
  const { generation } = chart.metadata;
  const { conditions = [] } = chart.status ?? {};
  const current = conditions.filter(({ observedGeneration }) => observedGeneration === generation);
  const holding = (type: string): Condition | undefined =>
    current.find((each) => each.type === type && each.status === 'True');
  const ready = current.find(({ type }) => type === 'Ready');
  if (!ready) return pending(`generation ${generation}`);

  // Failed stays True while a retry runs, and keeps the cause.
  const failure = holding('Stalled') ?? holding('Failed');
  const unanswered = unhandledRequest(chart);
  if (ready.reason === 'Ignored') return inPhase(ready.status === 'True' && !unanswered ? 'Ready' : 'Held', ready);
  if (ready.reason === 'Held' && unanswered !== 'the rollback')
    return holdOn(chart) ? inPhase('Held', ready) : pending('the end of the hold');
  if (unanswered) {
    // The last Job's result is out of date, but a cause that blocks every Job, such as an invalid spec, still applies.
    const isOfLastJob = [...RESULTS_OF_A_JOB, reasonOfLastJob(chart)].includes(ready.reason);
    return isOfLastJob ? pending(unanswered) : inPhase(holding('Stalled') ? 'Failed' : 'Progressing', ready);
  }
  return phaseAfterRequests(chart, ready, failure);
}

function phaseAfterRequests(chart: HelmChart, ready: Condition, failure: Condition | undefined): ChartPhase {
  if (ready.reason === 'AwaitingApproval') return phaseOfPlan(chart, ready);
  if (ready.reason === 'RolledBack') return inPhase('Held', ready);
  if (failure || ready.reason === 'JobBlocked') return inPhase('Failed', failure ?? ready);
  return inPhase(ready.status === 'True' ? 'Ready' : 'Progressing', ready);
}

/** Returns the plan that an approval would apply now. `status.plan` may instead be outdated or already approved. */
export function pendingPlan(chart: HelmChart): ProposedPlan | undefined {
  return phaseOf(chart).reason === 'AwaitingApproval' ? chart.status?.plan : undefined;
}

export function explain({ reason, message }: ChartPhase): string {
  return `${reason}: ${message}`;
}

export function whyNoPlan(chart: HelmChart): string {
  const { name } = chart.metadata;
  return `${name} has no pending plan. ${explain(phaseOf(chart))}`;
}

function reasonOfLastJob(chart: HelmChart): string | undefined {
  const { attempt } = readRecord(chart);
  return (attempt?.outcome ?? attempt?.trigger.repeats?.outcome)?.reason;
}

/** Names a run or rollback that has not started. Annotations do not change the generation, so the attempt is checked. */
function unhandledRequest(chart: HelmChart): string | undefined {
  const { metadata } = chart;
  const { attempt, release } = readRecord(chart);
  if (metadata.deletionTimestamp) return undefined;
  const run = metadata.annotations?.[ANNOTATION.run];
  const rollback = requestedRollback(chart);
  if (rollback && release?.digest && rollback !== attempt?.rollback) return 'the rollback';
  return run && digest(run) !== attempt?.run ? 'the run' : undefined;
}

/** Replaces the controller's message, which points to the log and the annotation, with one that names the commands. */
function phaseOfPlan(chart: HelmChart, ready: Condition): ChartPhase {
  const plan = chart.status?.plan;
  if (!plan) return inPhase('Held', ready);
  if (approves(chart, plan)) return pending('the approval');
  return inPhase('Held', { ...ready, message: `${headline(plan)} Read it with "diff", then "approve" it.` });
}

function inPhase(phase: ChartPhase['phase'], { reason, message }: Condition): ChartPhase {
  return { phase, reason, message };
}

function pending(request: string): ChartPhase {
  return { phase: 'Progressing', reason: 'Pending', message: `The controller has yet to take up ${request}.` };
}
