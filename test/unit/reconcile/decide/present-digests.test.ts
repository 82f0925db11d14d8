/** Status that names the same inputs by another digest. */
import { expect, test } from '@jest/globals';
import { withRecord } from '../../../../src/api/status/record.js';
import { digestFields } from '../../../../src/job/digest.js';
import { bothDigestsOf, sourceFields } from '../../../../src/job/inputs.js';
import { LAST_APPLIED } from '../../../../src/job/values/dropped-nulls.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, unrelated } from '../../builders.js';
import { after, annotateRun, edit, jobsGone, metadata, pass, pod, seeing, type Change } from './situations.js';

const secret = (text: string, uid = '1') =>
  seeing({ related: { ...unrelated, objects: [{ kind: 'Secret', name: 's', uid, data: { 'values.yaml': text } }] } });
const succeeds = pod(anExit(0, { owned: true, deployed: { revision: 1, chartVersion: '1.2.3' } }));
const deployed = [edit({ valuesSecrets: [{ name: 's' }] }), secret('a: 1'), pass, pass, succeeds, pass, jobsGone];

const digests = ({ chart, related }) => bothDigestsOf(chart, related, undefined);
const replaced =
  (pair: (observed) => [string, string]): Change =>
  (observed) => {
    const status = JSON.parse(JSON.stringify(observed.chart.status).replaceAll(...pair(observed)));
    return { ...observed, chart: { ...observed.chart, status } };
  };
const unsalted = replaced((observed) => [digests(observed).salted.digest, digests(observed).unsalted.digest]);
const startsJob = (...story: Change[]) => decide(after(...story)).steps.some(({ kind }) => kind === 'CreateJob');

test('a digest without a salt is replaced, and no Job runs', () => {
  const before = after(...deployed, unsalted);
  const status = JSON.stringify(pass(before).chart.status);

  expect(before.chart.status.status).toBe('Succeeded');
  expect(startsJob(...deployed, unsalted)).toBe(false);
  expect(status).toContain(digests(before).salted.digest);
  expect(status).not.toContain(digests(before).unsalted.digest);
});

test('a Secret that was rotated while no controller ran is still applied', () => {
  expect(startsJob(...deployed, unsalted, secret('a: 2'))).toBe(true);
});

test.each([
  ['has that content', 'a: 1', false],
  ['has other content', 'a: 2', true],
])("a Secret that is created again, where Helm's record %s", (_, text, runs) => {
  const records = [{ revision: 1, status: 'deployed', digest: digests(after(...deployed)).unsalted.digest }];
  const live = seeing({ live: { records, watches: [] } as never });

  expect(startsJob(...deployed, live, secret(text, 'new'))).toBe(runs);
});

test('an edit is applied although a rollback by hand has left a record with its digest', () => {
  const edited = edit({ set: { colour: 'red' } });
  const records = [{ revision: 1, status: 'deployed', digest: digests(after(...deployed, edited)).unsalted.digest }];

  expect(startsJob(...deployed, seeing({ live: { records, watches: [] } as never }), edited)).toBe(true);
});

const writtenNull = metadata({ annotations: { [LAST_APPLIED]: '{"spec":{"values":{"a":1,"probe":null}}}' } });
const withValues = [edit({ values: { a: 1 } }), pass, pass, succeeds, pass, jobsGone];
const blindToNulls = (observed) => ({ ...observed, chart: withRecord(observed.chart, { predatesNullSupport: true }) });

test('a null that an earlier controller has missed runs no Job, and one that is added since does', () => {
  expect(startsJob(...withValues, blindToNulls, writtenNull, pass)).toBe(false);
  expect(startsJob(...withValues, blindToNulls, pass, writtenNull)).toBe(true);
});

test("an earlier controller's rollback holds, also with a null that it has missed", () => {
  const asked = metadata({ annotations: { 'helm.kubedex.com/rollback': '1' } });
  const rolledBack = [...withValues, asked, pass, succeeds, pass, jobsGone];

  expect(after(...rolledBack).chart.status.status).toBe('RolledBack');
  expect(startsJob(...rolledBack, blindToNulls, writtenNull, edit({ timeout: 99 }))).toBe(false);
});

test('a source digest that has the run annotation in it still pins its version', () => {
  const story = [
    edit({ version: '1.2.3', repo: 'https://charts.example.test' }),
    annotateRun('1'),
    pass,
    pass,
    succeeds,
    pass,
  ];
  const today = after(...story).chart.status.internal.release.sourceDigest;
  const former = replaced(({ chart }) => [
    today,
    digestFields({ ...sourceFields(chart.spec), run: chart.status.internal.attempt.run }),
  ]);

  expect(after(...story, jobsGone, former).chart.status.internal.release.sourceDigest).not.toBe(today);
  expect(after(...story, jobsGone, former, pass).chart.status.internal.release.sourceDigest).toBe(today);
  expect(startsJob(...story, jobsGone, former)).toBe(false);
});
