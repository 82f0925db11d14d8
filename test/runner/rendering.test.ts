/** Real Helm, run here and not in a Job, so that a process checks hundreds of values. */
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { anyValues } from '../support/any-values.js';
import { HELMS, renderFile, renderSpec } from '../support/render.js';

const inSecret = (helm: string, content: Buffer) =>
  renderSpec(helm, { valuesSecrets: [{ name: 's' }] }, [
    { kind: 'Secret', name: 's', uid: '', data: { 'values.yaml': content } },
  ]);

describe.each(HELMS)('with %s', (helm) => {
  test('any content of values, set and setString reaches the chart unchanged', async () => {
    const property = fc.asyncProperty(anyValues(100), async ({ spec, expected }) => {
      expect(await renderSpec(helm, spec)).toEqual(expected);
    });
    // Shrinking would take a process for each step.
    await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  });

  test('keys longer than YAML allows unmarked arrive', async () => {
    const values = Object.fromEntries(
      [1020, 1021, 1022, 1023, 1024, 5000].map((length) => ['k'.repeat(length), length]),
    );
    expect(await renderSpec(helm, { values })).toEqual(values);
  });

  test('a last line of exactly 4096 bytes is not lost', async () => {
    const [a, b] = ['x'.repeat(4096 - '{"a":""}'.length), 'x'.repeat(4096 - 'b: '.length)];
    expect(await renderSpec(helm, { values: { a }, valuesContent: `c: 1\nb: ${b}` })).toEqual({ a, b, c: 1 });
  });

  test('a map in set merges with the values below it, and a list replaces', async () => {
    const spec = { valuesContent: 'map: { a: 1 }\nlist: [1, 2]', set: { map: { b: 2 }, list: [3] } };
    expect(await renderSpec(helm, spec)).toEqual({ map: { a: 1, b: 2 }, list: [3] });
  });

  const text = 'name: café\nlist:\n  - on\n  - 1.10\n';
  test.each([
    ['a byte order mark and CRLF', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['CR alone', Buffer.from(text.replaceAll('\n', '\r'))],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['markers and a repeated key', Buffer.from(`---\nname: first\n${text}...\n`)],
  ])('a file with %s gives what plain Helm makes of it', async (_, content) => {
    const expected = { name: 'café', list: [true, 1.1] };
    expect(await Promise.all([renderFile(helm, content), inSecret(helm, content)])).toEqual([expected, expected]);
  });
});
