/** A plan's changes, in a few words, for status and the plugin. */
import { isLoss } from './risks.js';
import type { Changes, FetchedChart, ProposedPlan, Risk } from './status.js';

const MAX_TOLD = 3;

export function sizeOf({ add, change, remove }: Changes): number {
  return add + change + remove;
}

export function counts({ add, change, remove, relabel, keep }: Changes): string {
  const relabelled = relabel ? ` (${relabel} only in version labels)` : '';
  return `${add} to add, ${change} to change${relabelled}, ${remove} to remove${keep ? `, ${keep} to leave in place` : ''}`;
}

/** Whether it deletes data, drops values or recreates an object, and so waits for approval whatever `approval` says. */
export function hasLosses({ changes, risks = [] }: Changes): boolean {
  return changes.some(({ destructive }) => destructive) || risks.some(isLoss);
}

export function headline(plan: ProposedPlan): string {
  const destroyed = plan.changes
    .filter(({ destructive }) => destructive)
    .map(({ object, holds }) => (holds ? `${object} (with ${holds})` : object));
  const warning = destroyed.length > 0 ? ` IT DELETES ${destroyed.join(', ')}.` : '';
  const untried = plan.skip ? ` ${plan.skip} could not be tried yet.` : '';
  return `Plan ${plan.id}, ${chartName(plan)}: ${counts(plan)}.${warning}${refusals(plan)}${otherRisks(plan)}${untried}`;
}

export function chartName({ chartVersion, commit }: Partial<FetchedChart>): string {
  return `chart version ${chartVersion}${commit ? ` from commit ${commit.slice(0, 12)}` : ''}`;
}

export function describeRisk({ kind, object, message }: Risk): string {
  return kind === 'Refused' ? `The API server will refuse ${object}: ${message}` : `${object} ${message}.`;
}

/** Those that the headline has no words of its own for. */
function otherRisks({ risks = [], risk = 0 }: Changes): string {
  const others = risks.filter(({ kind }) => kind !== 'Refused' && kind !== 'DataDeleted');
  const told = others.slice(0, MAX_TOLD).map(describeRisk);
  const hasMore = others.length > told.length || risk > risks.length;
  return told.length > 0 ? ` RISKS: ${told.join(' ')}${hasMore ? ` There are ${risk} in all.` : ''}` : '';
}

function refusals({ risks = [], refuse = 0 }: Changes): string {
  const first = risks.find(({ kind }) => kind === 'Refused');
  if (!first) return '';
  const others = refuse > 1 ? ` and ${refuse - 1} more` : '';
  return ` IT WILL FAIL: the API server refuses ${first.object}${others} (${first.message}).`;
}
