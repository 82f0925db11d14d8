import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ErrorReader, jsonIn } from '../../../../job-image/src/helm/output.js';
import { classify } from '../../../../src/api/runner/helm-errors.js';
import { SEEDED } from '../../builders.js';

const pieces = ['Pulled: a.test/web:1', 'Digest: sha256:0', 'level=WARN', '{', '{"a"', ' ', '\r', '"', 'é', 'Error'];
const line = fc.string({ unit: fc.constantFrom(...pieces) });
const notes = fc.array(line);

test("Helm's JSON is found whatever it has printed before, and whatever the record holds", () => {
  const records = fc.record({ name: fc.string(), manifest: notes.map((lines) => lines.join('\n')) });
  const property = fc.property(notes, records, fc.constantFrom('', '\n', '\nPulled: a\n'), (before, record, after) => {
    expect(jsonIn([...before, JSON.stringify(record)].join('\n') + after)).toEqual(record);
  });
  fc.assert(property, SEEDED);
});

test.each(['', 'Pulled: a', '{"manifest":"password: hunter2'])(
  'the error for the output %j quotes none of it',
  (text) => {
    expect(() => jsonIn(text)).toThrow(/^Helm printed (no JSON|JSON that cannot be read)$/);
  },
);

test("Helm's error is all from its first line on, and none of the warnings before", () => {
  const property = fc.property(notes, notes, (warnings, rest) => {
    const reader = new ErrorReader();
    for (const each of [...warnings, 'Error: it failed', ...rest]) reader.read(each);
    expect(reader.message).toBe(['it failed', ...rest].join('\n').trim());
  });
  fc.assert(property, SEEDED);
});

test('no words give a step the reason of another', () => {
  const words = [
    'context deadline exceeded',
    'x509: ',
    'failed to fetch ',
    ' 404',
    'execution error at (',
    'failed pre-',
    'EOF',
    ' ',
  ];
  const property = fc.property(fc.string({ unit: fc.constantFrom(...words) }), (message) => {
    expect(['SourceUnavailable', 'ChartNotFound']).toContain(classify(message, 'fetch'));
    expect(['RenderFailed', 'HelmFailed']).toContain(classify(message, 'render'));
    expect(['HookFailed', 'WorkloadNotReady', 'HelmFailed']).toContain(classify(message, 'apply'));
  });
  fc.assert(property, SEEDED);
});
