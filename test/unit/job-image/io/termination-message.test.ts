import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { serialize } from '../../../../job-image/src/io/termination-message.js';
import type { OutcomeOf } from '../../../../src/api/runner/outcome.js';
import { PROTOCOL } from '../../../../src/api/runner/request.js';
import { resultOf } from '../../../../src/job/read/result.js';
import { anExit, SEEDED } from '../../builders.js';

const deployed = { revision: 3, chartVersion: '1.2.3' };

test('a short report is unchanged', () => {
  const outcome = { protocol: PROTOCOL, kind: 'Applied', deployed } as const;
  expect(JSON.parse(serialize(outcome))).toEqual(outcome);
});

test('a long error keeps its start and its end', () => {
  const { error } = JSON.parse(
    serialize({
      protocol: PROTOCOL,
      kind: 'Failed',
      error: { reason: 'HelmFailed', message: `what ${'x'.repeat(10_000)} why` },
    }),
  );
  expect(error.message).toMatch(/^what x+ \[\.\.\.\] x+ why$/);
});

test('any error fits a termination message that the controller can read', () => {
  const units = fc.constantFrom('a', '"', '\n', '\0', 'é', '😀');
  const property = fc.property(fc.string({ unit: units, minLength: 1 }), fc.nat(2000), (text, times) => {
    const message = text.repeat(times);
    const json = serialize({
      protocol: PROTOCOL,
      kind: 'Failed',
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

test('a large plan fits its share of the pod, and keeps all that the controller acts on', () => {
  const texts = fc.array(fc.string({ minLength: 1, maxLength: 300, size: 'max' }), { minLength: 1, maxLength: 25 });
  const property = fc.property(texts, fc.integer({ min: 1, max: 12 }), (names, containers) => {
    const chart = { chartVersion: '1.2.3', chartDigest: 'd'.repeat(32), riskDigests: 'r'.repeat(100) };
    const changes = names.map((object) => ({ action: 'Remove', object, destructive: true }) as const);
    const risks = names.map((object) => ({ kind: 'Refused', object, message: object }));
    const json = serialize(
      {
        protocol: PROTOCOL,
        kind: 'Planned',
        plan: { add: 0, change: 0, remove: 25, changes, risks, kept: names, ...chart },
      },
      containers,
    );
    expect(Buffer.byteLength(json)).toBeLessThanOrEqual(Math.min(4096, 12_288 / containers));
    const { plan } = resultOf(anExit(0, json), undefined).report as OutcomeOf<'Planned'>;
    expect([plan, plan.changes[0]]).toMatchObject([chart, { action: 'Remove', destructive: true }]);
  });
  fc.assert(property, SEEDED);
});
