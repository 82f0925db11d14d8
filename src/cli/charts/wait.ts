/** When `wait` ends. */
import type { HelmChart } from '../../api/chart.js';
import { phaseOf } from './phase.js';

export const GOALS = ['Ready', 'AwaitingApproval', 'RolledBack'] as const;
export type Goal = (typeof GOALS)[number];

export function outcomeOf(chart: HelmChart, goal: Goal): 'Reached' | 'Unreachable' | 'Undecided' {
  const { phase, reason } = phaseOf(chart);
  if (chart.metadata.deletionTimestamp) return 'Unreachable';
  switch (phase) {
    case 'Progressing':
      return 'Undecided';
    case 'Failed':
      return 'Unreachable';
    case 'Ready':
      // A pipeline that waits for a plan must also get past an edit that needs none.
      return goal === 'RolledBack' ? 'Unreachable' : 'Reached';
    case 'Held':
      if (reason === goal) return 'Reached';
      return reason === 'AwaitingApproval' && goal === 'Ready' ? 'Undecided' : 'Unreachable';
  }
}
