/** Causes a HelmChart's next Jobs, and waits until they have run, whatever their result. */
import { condition, trueConditions } from './helm-chart.js';
import { attemptOf, recordOf } from './record.js';

/** With this `interval`, a check runs only when a test asks for one. */
export const CHECKED = { interval: '24h' };

const current = (chart) => chart.until('have an attempt', (status) => !!attemptOf(status));

const withReason = (status) => {
  const { reason, message } = condition(status, 'Ready');
  return { ...status, reason, message };
};

/** Whether no Job follows by itself. One may follow a check that finds a fault. */
function isAtRest(status) {
  if (!attemptOf(status).outcome) return false;
  const { action, outcome } = recordOf(status).attempt;
  if (!outcome) return false;
  if (['Succeeded', 'AwaitingApproval'].includes(status.status)) return true;
  return action !== 'Check' && trueConditions(status).includes('Stalled');
}

/** Waits until the chart is Ready, Stalled or awaiting approval, after an attempt later than that of `earlier`. */
export async function rests(chart, earlier?) {
  const since = attemptOf(earlier)?.startedAt ?? '';
  return withReason(
    await chart.until('come to rest', (status) => attemptOf(status)?.startedAt > since && isAtRest(status)),
  );
}

/** Does something that starts a Job, and returns the status in which the chart then rests. */
export async function after(chart, cause: () => Promise<unknown>) {
  const earlier = await current(chart);
  await cause();
  return rests(chart, earlier);
}

export const edit = (chart, changes: object) => after(chart, () => chart.apply(changes));

export const annotate = (chart, key: string, value: string) => after(chart, () => chart.annotate(key, value));

export const rollBack = (chart, revision: number) => annotate(chart, 'helm.kubedex.com/rollback', String(revision));

/** Lets the `interval` pass, by moving its start back. An edit of the spec would void a plan. */
export async function makeCheckDue({ namespace, name }) {
  const at = '2000-01-01T00:00:00.000Z';
  // A released controller, which the upgrade test starts from, counts from the end of the last Job.
  const isReleased = 'attempt' in (await namespace.get('helmchart', name)).status;
  const status = isReleased ? { attempt: { outcome: { at } } } : { intervalStartedAt: at };
  await namespace.patch(`helmchart/${name}`, { status }, '--subresource=status');
}

/** Runs one check, and returns the status that records it. */
export async function checkOnce(chart) {
  const earlier = await current(chart);
  await makeCheckDue(chart);
  return withReason(await chart.until('be checked', ({ check }) => check?.at > (earlier.check?.at ?? '')));
}

/** Runs one check and the Jobs that it leads to. */
export const checkAndFollow = (chart) => after(chart, () => makeCheckDue(chart));

/** Waits for a Warning event with this reason whose message has this text. */
export function warning({ namespace, name }, reason: string, text = '') {
  const ofChart = ({ involvedObject }) => involvedObject.kind === 'HelmChart' && involvedObject.name === name;
  const seen = () => namespace.events.seen.filter(ofChart).map((event) => `${event.reason}: ${event.message}`);
  return namespace.events.find(
    (event) => ofChart(event) && event.type === 'Warning' && event.reason === reason && event.message.includes(text),
    () => `a ${reason} warning on ${name} that says "${text}". Its events are:\n${seen().join('\n')}`,
  );
}
