import { expect, test } from '@jest/globals';
import type { Trigger } from '../../../../../src/api/status/memory.js';
import { editDueAt } from '../../../../../src/reconcile/decide/checks/edits.js';
import { aChart, anAttempt, defaults, START } from '../../../builders.js';

const at = (seconds: number) => new Date(START + 1000 * seconds).toISOString();

test.each<[string, Trigger['series'], boolean, number, number]>([
  ['a first edit, long after a check', undefined, false, 3600, 3600],
  ['a first edit, just after one', undefined, false, 5, 60],
  ['an edit after two repairs', { checks: 2, undoneRepairs: 1 }, true, 5, 60],
  ['an edit after three repairs', { checks: 3, undoneRepairs: 2 }, true, 5, Infinity],
  ['an edit long after three repairs', { checks: 3, undoneRepairs: 2 }, true, 301, 301],
  ['an edit after two harmless ones and one repair', { checks: 3, undoneRepairs: 0 }, true, 5, 60],
  ['the sixth harmless edit', { checks: 5, undoneRepairs: 0 }, false, 5, 480],
])('the check for %s', (_, series, corrected, editedAt, dueAt) => {
  const chart = aChart({ interval: '24h', driftPolicy: 'Correct' });
  const record = {
    attempt: anAttempt(chart, {
      action: 'Check',
      trigger: { cause: 'Drift', series },
      outcome: { result: 'Succeeded', at: at(0) },
    }),
    check: { at: at(0), drift: { count: Number(corrected), objects: [], corrected } },
    noticed: { at: at(editedAt), what: 'It was edited' },
  };
  expect((editDueAt({ chart, defaults }, record) - START) / 1000).toBe(dueAt);
});
