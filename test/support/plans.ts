import { expect } from '@jest/globals';
import { condition } from './helm-chart.js';

export const APPROVE = 'helm.kubedex.com/approve';

/** Waits for a plan other than `former`, and fails at once if planning does. */
export async function planOf(chart, former?) {
  const isNew = ({ status, plan }) => status === 'AwaitingApproval' && plan.id !== former?.id;
  const status = await chart.until('have a new plan', (status) => isNew(status) || status.status === 'Failed');
  const { message } = condition(status, 'Ready');
  if (!status.plan) throw new Error(message);
  return {
    ...status.plan,
    message,
    log: await chart.namespace.jobLog(status.plan.jobName),
  };
}

export async function approve(chart, { id }) {
  await chart.annotate(APPROVE, id);
  return chart.ready();
}

/** Checks that an upgrade was stopped, and waits for a person, because it would delete exactly these objects. */
export function expectHeldFor(status, ...objects: string[]) {
  expect(status.status).toBe('AwaitingApproval');
  const { id, changes } = status.plan;
  const destructive = changes.filter((change) => change.destructive).map((change) => change.object);
  expect(destructive.sort()).toEqual(objects.toSorted());
  const { message } = condition(status, 'Ready');
  for (const text of ['IT DELETES', ...objects, `${APPROVE}=${id}`]) expect(message).toContain(text);
}
