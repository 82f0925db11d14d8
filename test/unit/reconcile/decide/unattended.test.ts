/** What the controller asks of the runner, and makes of its answers, when no person is behind an upgrade. */
import { expect, test } from '@jest/globals';
import { ANNOTATION } from '../../../../src/api/names.js';
import { REQUEST_VARIABLE } from '../../../../src/api/runner/request.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, START } from '../../builders.js';
import { after, annotateRun, edit, jobsGone, metadata, pass, pod, seconds, seeing, type Change } from './situations.js';

const at = (chartVersion, revision = 1) => ({ owned: true, deployed: { revision, chartVersion } });
const ends = (report) => [pass, pod(anExit(report.error ? 1 : 0, report))];
const planOf = (more) => ({ plan: { add: 0, change: 0, remove: 1, changes: [], chartVersion: '1.1.0', ...more } });
const LOSES_CLAIM = { changes: [{ action: 'Remove', object: 'PersistentVolumeClaim db', destructive: true }] };

const deployed = [edit({ version: '1.x', interval: '1m' }), ...ends(at('1.0.0')), pass];
const checked = (report) => [...deployed, seconds(100), ...ends({ kind: 'Checked', ...at('1.0.0'), ...report })];
const outdated = checked({ outdated: 'Chart' });
const corrected = checked({ release: 'Changed', outdated: 'Release' });
const waits = [...ends(planOf({ ...LOSES_CLAIM, riskDigests: 'abc' })), pass];
const held = [...outdated, ...waits];
const newValue = edit({ set: { a: 1 } });
const restored = [metadata({ uid: 'uid-2' }), jobsGone];
const approval: Change = (observed) =>
  metadata({ annotations: { [ANNOTATION.approve]: observed.chart.status.plan.id } })(observed);

/** The Job that the next pass creates or, if there is none, the reason that it gives. */
function next(story: Change[]) {
  const observed = after(...story);
  const job = decide(observed).steps.find((step) => step.kind === 'CreateJob')?.job;
  if (!job) return pass(observed).chart.status.conditions[0].reason;
  const { env } = job.spec.template.spec.containers[0];
  const variable = (wanted) => env.find(({ name }) => name === wanted).value;
  const { action, approved } = JSON.parse(variable(REQUEST_VARIABLE)).request;
  return `${action} ${variable('VERSION')}${approved ? `, approving ${approved.riskDigests}` : ''}`;
}

const failed = (report = {}) => ends({ error: { reason: 'TestFailed', message: 'no' }, ...report });
const dependencies = (behind, changedAt) => seeing({ dependencies: { behind, changedAt } });

test.each<[string, Change[], string]>([
  ['an edit', [...deployed, newValue], 'Apply 1.0.0'],
  ['a newer chart', outdated, 'Apply 1.x'],
  ['its retry', [...outdated, ...failed(), pass, seconds(10)], 'Apply 1.x'],
  ['an edit after it has failed', [...outdated, ...failed(), pass, newValue], 'Apply 1.x'],
  ['a run after it has failed', [...outdated, ...failed(), pass, annotateRun('latest')], 'Apply 1.x'],
  ['a plan that deletes data', held, 'AwaitingApproval'],
  ['its approval', [...held, approval], 'Apply 1.1.0, approving abc'],
  ['an edit of the timeout while it waits', [...held, edit({ timeout: 5 })], 'Plan 1.x'],
  ['an edit of a value while it waits', [...held, newValue], 'Apply 1.0.0'],
  ['the retry of that edit', [...held, newValue, ...failed(), pass, seconds(10)], 'Apply 1.0.0'],
  [
    'a plan that turns out to delete none',
    [...held, edit({ timeout: 5 }), ...ends(planOf({}))],
    'Apply 1.1.0, approving none',
  ],
  ['an edit that deletes data', [...deployed, newValue, ...waits], 'AwaitingApproval'],
  ['a run while that waits', [...deployed, newValue, ...waits, annotateRun('latest')], 'Apply 1.x'],
  ['the plan of that run', [...deployed, newValue, ...waits, annotateRun('a'), ...waits], 'AwaitingApproval'],
  [
    'a plan that drops values',
    [...deployed, newValue, ...ends(planOf({ risks: [{ kind: 'ValuesDropped', object: 'a', message: 'b' }] }))],
    'AwaitingApproval',
  ],
  ['a missing release', checked({ release: 'Missing' }), 'ReleaseMissing'],
  ["a person's revision", checked({ release: 'Changed' }), 'ReleaseChanged'],
  [
    'a failed check after that',
    [...checked({ release: 'Changed' }), pass, seconds(100), ...failed()],
    'ReleaseChanged',
  ],
  [
    'a clean check after that',
    [...checked({ release: 'Changed' }), pass, seconds(100), ...ends({ kind: 'Checked', ...at('1.0.0') })],
    'Deployed',
  ],
  ['its correction', corrected, 'Apply 1.0.0'],
  ['a restore with status', [...deployed, ...restored], 'Apply 1.0.0'],
  ['a restore and an edit', [...deployed, ...restored, newValue], 'Apply 1.0.0'],
  ['an edit once that is verified', [...deployed, ...restored, ...ends(at('1.0.0')), pass, newValue], 'Apply 1.0.0'],
  ['an edit while a restore waits', [...deployed, ...restored, ...waits, newValue], 'Apply 1.0.0'],
  ['an edit while a correction waits', [...corrected, ...waits, edit({ version: '1.0.0' })], 'Apply 1.0.0'],
  ['a run while a correction waits', [...corrected, ...waits, annotateRun('latest')], 'Apply 1.x'],
  ['an edit after a newer chart is in', [...outdated, ...ends(at('1.1.0')), pass, newValue], 'Apply 1.1.0'],
  ['the verification of a restore', [...deployed, ...restored, ...ends(at('1.0.0'))], 'Deployed'],
  ['a restore of a plan', [...held, approval, ...restored], 'Plan 1.x'],
  [
    'a restore whose plan waits',
    [...deployed, edit({ approval: 'Manual' }), ...restored, ...ends(planOf({})), pass],
    'AwaitingApproval',
  ],
  [
    'a range that comes back after another failed its tests',
    [...deployed, edit({ version: '2.x' }), ...failed(at('2.0.0', 2)), pass, edit({ version: '1.x' })],
    'Apply 1.x',
  ],
  ['a dependency that is behind', [dependencies(['apps/db'], 0)], 'DependencyNotReady'],
  ['a change that a dependency may share', [dependencies([], START), seconds(1)], 'Queued'],
  ['the same, two seconds on', [dependencies([], START), seconds(2)], 'Apply '],
  ['keepOnUpgrade', [edit({ version: '1.0.0', driftIgnore: [{ paths: ['/a'], keepOnUpgrade: true }] })], 'Apply 1.0.0'],
])('what follows %s', (_, story, expected) => expect(next(story)).toBe(expected));

test('a plan that nobody asked for names the object, and the command that approves it', () => {
  const { plan, conditions } = after(...held).chart.status;
  expect(conditions[0].message).toContain('IT DELETES PersistentVolumeClaim db');
  expect(conditions[0].message).toContain(
    `kubectl annotate --overwrite helmchart web -n apps ${ANNOTATION.approve}=${plan.id}`,
  );
});
