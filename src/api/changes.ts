/** A plan's changes, in a few words, for status and the plugin. */
import type { Changes, ProposedPlan } from './status.js';

export function sizeOf({ add, change, remove }: Changes): number {
  return add + change + remove;
}

export function counts({ add, change, remove }: Changes): string {
  return `${add} to add, ${change} to change, ${remove} to remove`;
}

export function deletesData({ changes }: Changes): boolean {
  return changes.some(({ destructive }) => destructive);
}

export function headline(plan: ProposedPlan): string {
  const destroyed = plan.changes.filter(({ destructive }) => destructive).map(({ object }) => object);
  const warning = destroyed.length > 0 ? ` IT DELETES ${destroyed.join(', ')}.` : '';
  return `Plan ${plan.id}, chart version ${plan.chartVersion}: ${counts(plan)}.${warning}`;
}
