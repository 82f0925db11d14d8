/** What people are told over the course of a story. */
import { expect, test } from '@jest/globals';
import { ANNOTATION } from '../../../../src/api/names.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, defaults } from '../../builders.js';
import {
  after,
  deletion,
  edit,
  jobsGone,
  metadata,
  pass,
  pod,
  seconds,
  seeing,
  statusLost,
  type Change,
} from './situations.js';

const listening = seeing({
  defaults: { ...defaults, notifications: [{ name: 'chat', format: 'slack', secretName: 'chat' }] },
});
const at = (revision, more = {}) => ({ owned: true, deployed: { revision, chartVersion: '1.0.0' }, ...more });
const job = (report) => [pass, pod(anExit(report.error ? 1 : 0, report)), pass];
const failing = job({ error: { reason: 'HelmFailed', message: 'no' } });
const installed = job(at(1));
const newValue = edit({ set: { a: 1 } });
const restored = [metadata({ uid: 'uid-2' }), jobsGone];
const rollback = metadata({ annotations: { [ANNOTATION.rollback]: '1' } });

/** Each message, as its events and its reason. */
function told(story: Change[]) {
  const steps = story.flatMap((change, index) =>
    change === pass ? decide(after(listening, ...story.slice(0, index))).steps : [],
  );
  return steps.flatMap((step) => (step.kind === 'Notify' ? `${step.notice.events}: ${step.notice.reason}` : []));
}

test.each<[string, Change[], string[]]>([
  ['a quiet hour', [seconds(3600), pass], []],
  ['an upgrade', [newValue, ...job(at(2))], ['deployed: Deployed']],
  ['a rollback', [newValue, ...job(at(2)), rollback, ...job(at(3))], ['deployed: Deployed', 'deployed: RolledBack']],
  ['a failure and its retry', [newValue, ...failing, seconds(60), ...failing], ['failed: HelmFailed']],
  [
    'a retry that succeeds',
    [newValue, ...failing, seconds(60), ...job(at(2))],
    ['failed: HelmFailed', 'recovered,deployed: Deployed'],
  ],
  [
    'a failed edit that is taken back',
    [newValue, ...failing, edit({ set: undefined }), ...job(at(1, { kind: 'Unchanged' }))],
    ['failed: HelmFailed', 'recovered: Deployed'],
  ],
  [
    'an upgrade whose result is lost',
    [newValue, pass, jobsGone, pass, seconds(60), ...job(at(2, { kind: 'Unchanged' }))],
    ['deployed: Deployed'],
  ],
  ['a restore that changes nothing', [...restored, ...job(at(1, { kind: 'Unchanged' }))], []],
  ['the same without status', [...restored, statusLost, ...job(at(1, { kind: 'Unchanged' }))], []],
  ['a restore that makes a revision', [...restored, ...job(at(2))], ['deployed: Deployed']],
])('after an install, %s', (_, story, messages) => {
  expect(told([...installed, ...story])).toEqual(['deployed: Deployed', ...messages]);
});

const warned = (...reasons: string[]) => ({ warnings: reasons.map((reason) => ({ reason, message: 'a claim' })) });
const uninstall = (more = {}) => [deletion, seconds(2), ...job({ kind: 'Uninstalled', ...more }), pass];

test.each<[string, Change[], string[]]>([
  ['an uninstall', uninstall(), ['uninstalled: Uninstalled']],
  ['an uninstall that leaves data', uninstall(warned('DataLeft')), ['uninstalled: Uninstalled', 'dataLeft: DataLeft']],
  ['a purge', uninstall(warned('DataDeleted')), ['uninstalled: Uninstalled', 'dataDeleted: DataDeleted']],
  ['an uninstall that finds a successor', uninstall(warned('ReleaseLeft')), []],
  ['an uninstall that fails', [deletion, seconds(2), ...failing], ['failed: HelmFailed']],
  ['a release that is orphaned', [edit({ deletionPolicy: 'Orphan' }), deletion, pass], []],
  [
    'an upgrade that deletes data',
    [newValue, ...job(at(2, warned('DataDeleted', 'Other'))), pass],
    ['deployed: Deployed', 'dataDeleted: DataDeleted'],
  ],
])('people are told once of what goes and stays in %s', (_, story, messages) => {
  expect(told([...installed, ...story])).toEqual(['deployed: Deployed', ...messages]);
});
