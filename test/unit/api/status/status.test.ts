import { expect, test } from '@jest/globals';
import { attemptSchema } from '../../../../src/api/status/memory.js';
import { readRecord, writeRecord } from '../../../../src/api/status/record.js';
import { summarizeChart } from '../../../../src/reconcile/observe/cache.js';
import { schemaIn } from '../../../support/crds.js';
import { inCheckout } from '../../../support/environment.js';
import { fieldsOf } from '../../../support/schema-fields.js';
import { aChart, anAttempt } from '../../builders.js';

const place = { name: 'web', namespace: 'apps' };
const record = { attempt: anAttempt(aChart()), release: { ...place, revision: 2, digest: 'inputs' }, failures: 1 };

test('status stays small enough to read', () => {
  expect(fieldsOf(schemaIn(inCheckout('.'), 'HelmChart').status).length).toBeLessThanOrEqual(100);
  expect(Object.keys(attemptSchema.shape).length).toBeLessThanOrEqual(15);
});

test('a record is stored with its digests out of sight, and is read back whole', () => {
  const status = writeRecord(undefined, record);

  expect(status).toEqual({
    release: { ...place, revision: 2 },
    failures: 1,
    internal: { attempt: record.attempt, release: { digest: 'inputs' } },
  });
  expect(readRecord({ status })).toEqual(record);
});

test.each([
  ['an attempt that is text', { attempt: 'three' }],
  ['an attempt without its trigger', { attempt: { ...record.attempt, trigger: undefined } }],
  ['incidents that are no list', { incidents: {} }],
])('a status with %s counts as lost, but for its history', (_, damage) => {
  const history = [{ jobName: 'web-1' }] as never;
  const status = writeRecord(undefined, { ...record, history });
  const statusSeenIn = (internal) => summarizeChart({ ...aChart(), status: { ...status, internal } }).status;

  expect(statusSeenIn(status.internal)).toEqual(status);
  expect(statusSeenIn({ ...status.internal, ...damage })).toEqual({ history });
});
