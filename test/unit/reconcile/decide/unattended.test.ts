/** What the controller asks of the runner, and makes of its answers, when no person is behind an upgrade. */
import { expect, test } from '@jest/globals';
import { ANNOTATION } from '../../../../src/api/names.js';
import { REQUEST_VARIABLE } from '../../../../src/api/runner.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, START } from '../../builders.js';
import { after, annotateRun, edit, jobsGone, metadata, pass, pod, seconds, seeing, type Change } from './situations.js';

const at = (chartVersion, revision = 1) => ({ owned: true, deployed: { revision, chartVersion } });
const ends = (report) => [pass, pod(anExit(report.error ? 1 : 0, report))];
const planOf = (more) => ({ plan: { add: 0, change: 0, remove: 1, changes: [], chartVersion: '1.1.0', ...more } });
const LOSES_CLAIM = { changes: [{ action: 'Remove', object: 'PersistentVolumeClaim db', destructive: true }] };

const deployed = [edit({ version: '1.x', interval: '1m' }), ...ends(at('1.0.0')), pass];
const checked = (report) => [...deployed, seconds(100), ...ends({ ...at('1.0.0'), ...report })];
const outdated = checked({ outdated: 'Chart' });
const corrected = checked({ release: 'Changed', outdated: 'Release' });
const refusal = ends({ error: { reason: 'ApprovalRequired', message: 'no' } });
const waits = [...refusal, ...ends(planOf({ ...LOSES_CLAIM, removals: 'abc' })), pass];
const refused = [...outdated, ...refusal];
const held = [...outdated, ...waits];
const byOldRunner = checked({ outdated: 'Chart', reviews: undefined });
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
  const { action, mayRemove = 'unsaid' } = JSON.parse(variable(REQUEST_VARIABLE));
  return `${action} ${variable('VERSION')}, may remove ${mayRemove}`;
}

const failed = (report = {}) => ends({ error: { reason: 'TestFailed', message: 'no' }, ...report });
const dependencies = (behind, changedAt) => seeing({ dependencies: { behind, changedAt } });

test.each<[string, Change[], string]>([
  ['an edit', [...deployed, newValue], 'Apply 1.0.0, may remove unsaid'],
  ['a newer chart', outdated, 'Apply 1.x, may remove none'],
  ['its retry', [...outdated, ...failed(), pass, seconds(10)], 'Apply 1.x, may remove none'],
  ['an edit after it has failed', [...outdated, ...failed(), pass, newValue], 'Apply 1.x, may remove none'],
  ['a run after it has failed', [...outdated, ...failed(), pass, annotateRun('a')], 'Apply 1.x, may remove unsaid'],
  ['a refusal to delete data', refused, 'Plan 1.x, may remove none'],
  ['a plan that deletes data', held, 'AwaitingApproval'],
  ['its approval', [...held, approval], 'Apply 1.1.0, may remove abc'],
  ['an edit of the timeout while it waits', [...held, edit({ timeout: 5 })], 'Plan 1.x, may remove none'],
  ['an edit of a value while it waits', [...held, newValue], 'Apply 1.0.0, may remove unsaid'],
  ['the retry of that edit', [...held, newValue, ...failed(), pass, seconds(10)], 'Apply 1.0.0, may remove unsaid'],
  ['a plan that turns out to delete none', [...refused, ...ends(planOf({}))], 'Apply 1.1.0, may remove none'],
  ["an older runner's check", byOldRunner, 'Plan 1.x, may remove none'],
  ["an older runner's plan", [...byOldRunner, ...ends(planOf(LOSES_CLAIM))], 'AwaitingApproval'],
  ['its approval', [...byOldRunner, ...ends(planOf(LOSES_CLAIM)), pass, approval], 'Apply 1.1.0, may remove any'],
  ['a missing release', checked({ release: 'Missing' }), 'ReleaseMissing'],
  ["a person's revision", checked({ release: 'Changed' }), 'ReleaseChanged'],
  [
    'a failed check after that',
    [...checked({ release: 'Changed' }), pass, seconds(100), ...failed()],
    'ReleaseChanged',
  ],
  [
    'a clean check after that',
    [...checked({ release: 'Changed' }), pass, seconds(100), ...ends(at('1.0.0'))],
    'Deployed',
  ],
  ['its correction', corrected, 'Apply 1.0.0, may remove none'],
  ['a restore with status', [...deployed, ...restored], 'Apply 1.0.0, may remove none'],
  ['a restore and an edit', [...deployed, ...restored, newValue], 'Apply 1.0.0, may remove none'],
  [
    'an edit once that is verified',
    [...deployed, ...restored, ...ends(at('1.0.0')), pass, newValue],
    'Apply 1.0.0, may remove unsaid',
  ],
  ['an edit while a restore waits', [...deployed, ...restored, ...waits, newValue], 'Apply 1.0.0, may remove none'],
  [
    'an edit while a correction waits',
    [...corrected, ...waits, edit({ version: '1.0.0' })],
    'Apply 1.0.0, may remove none',
  ],
  ['a run while a correction waits', [...corrected, ...waits, annotateRun('a')], 'Apply 1.x, may remove unsaid'],
  [
    'an edit after a newer chart is in',
    [...outdated, ...ends(at('1.1.0')), pass, newValue],
    'Apply 1.1.0, may remove unsaid',
  ],
  ['the verification of a restore', [...deployed, ...restored, ...ends(at('1.0.0'))], 'Deployed'],
  ['a restore of a plan', [...held, approval, ...restored], 'Plan 1.x, may remove none'],
  [
    'a restore whose plan waits',
    [...deployed, edit({ approval: 'Manual' }), ...restored, ...ends(planOf({})), pass],
    'AwaitingApproval',
  ],
  [
    'a range that comes back after another failed its tests',
    [...deployed, edit({ version: '2.x' }), ...failed(at('2.0.0', 2)), pass, edit({ version: '1.x' })],
    'Apply 1.x, may remove unsaid',
  ],
  ['a dependency that is behind', [dependencies(['apps/db'], 0)], 'DependencyNotReady'],
  ['a change that a dependency may share', [dependencies([], START), seconds(1)], 'Queued'],
  ['the same, two seconds on', [dependencies([], START), seconds(2)], 'Apply , may remove unsaid'],
  [
    'keepOnUpgrade',
    [edit({ version: '1.0.0', driftIgnore: [{ paths: ['/a'], keepOnUpgrade: true }] })],
    'Apply+keepOnUpgrade 1.0.0, may remove unsaid',
  ],
])('what follows %s', (_, story, expected) => expect(next(story)).toBe(expected));

test('a plan that nobody asked for names the object, and the command that approves it', () => {
  const { plan, conditions } = after(...held).chart.status;
  expect(conditions[0].message).toContain('IT DELETES PersistentVolumeClaim db');
  expect(conditions[0].message).toContain(
    `kubectl annotate --overwrite helmchart web -n apps ${ANNOTATION.approve}=${plan.id}`,
  );
});
