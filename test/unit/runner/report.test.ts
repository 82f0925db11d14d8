import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { serialize } from '../../../job-image/src/io/report.js';
import { resultOf } from '../../../src/job/result.js';
import { anExit, SEEDED } from '../builders.js';

const deployed = { revision: 3, chartVersion: '1.2.3' };

test('a short report is unchanged', () => {
  expect(JSON.parse(serialize({ runner: 1, deployed }))).toEqual({ runner: 1, deployed });
});

test('a long error keeps its start and its end', () => {
  const { error } = JSON.parse(serialize({ runner: 1, error: { message: `what ${'x'.repeat(10_000)} why` } }));
  expect(error.message).toMatch(/^what x+ \[\.\.\.\] x+ why$/);
});

test('any error fits a termination message that the controller can read', () => {
  const units = fc.constantFrom('a', '"', '\n', '\0', 'é', '😀');
  const property = fc.property(fc.string({ unit: units, minLength: 1 }), fc.nat(2000), (text, times) => {
    const message = text.repeat(times);
    const json = serialize({
      runner: 1,
      deployed,
      error: { reason: 'JobInterrupted', message },
      warnings: [{ reason: 'Long', message }],
    });
    expect(Buffer.byteLength(json)).toBeLessThanOrEqual(4096);
    expect(resultOf(anExit(1, json), undefined)).toMatchObject({
      report: { deployed },
      failure: { reason: 'JobInterrupted' },
    });
  });
  fc.assert(property, SEEDED);
});
