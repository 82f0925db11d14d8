/** The runner reads a stored manifest itself. Seeded YAML, installed by Helm, shows that it finds what Helm has sent. */
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { bodyOf, objectsIn } from '../../job-image/src/index.js';
import { run } from '../support/command.js';
import { packageChart } from '../support/own-chart.js';
import { defineWidgets } from '../support/widgets.js';
import { useNamespace } from './support/harness.js';

const namespace = useNamespace('reading');

const PIECES = ['0', '1', '7', '9', '_', '.', 'e', 'x', 'o', 'b', 'F', '+', ':3', '-1', 'y', 'n'];
const WORDS = ['on', 'Off', 'yes', 'NO', 'true', 'tRue', '=', '2030-01-01', '2030-01-01T00:00:00Z', '!!str 1', '!x y'];
const value = fc.oneof(
  { weight: 6, arbitrary: fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 4 }) },
  { weight: 2, arbitrary: fc.constantFrom(...WORDS) },
  fc.constantFrom(
    '"a\n  b"',
    '[1,\n  2]',
    '|\n    a\n    ---\n    b',
    '>-\n    a\n\n    b',
    '{ <<: { a: 1 }, b: 0400 }',
  ),
);
const document = fc.record({
  values: fc.array(value, { minLength: 20, maxLength: 20 }),
  separator: fc.constantFrom('---\n', '--- # note\n', '---\n\n# note\n---\n', '---'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  isHeadLast: fc.boolean(),
});

test.each(['helm', 'helm3'])('the runner reads the objects that %s has installed', async (helm) => {
  const { apiVersion } = (await defineWidgets(namespace, helm)).widget('v1');
  const texts = fc.sample(document, { seed: 1, numRuns: 30 }).map(({ values, separator, lineEnd, isHeadLast }, at) => {
    const head = `apiVersion: ${apiVersion}\nkind: Widget\nmetadata:\n  name: w${at}\n`;
    const spec = `spec:\n${values.map((each, index) => `  k${index}: ${each}\n`).join('')}`;
    return (separator + (isHeadLast ? spec + head : head + spec)).replaceAll('\n', lineEnd);
  });
  const archive = await packageChart({ 'templates/all.yaml': texts.join('') });
  await run(helm, ['install', helm, archive, `--namespace=${namespace.name}`]);

  const byName = (objects) => Object.fromEntries(objects.map(({ metadata, spec }) => [metadata.name, spec]));
  const read = objectsIn(await namespace.helm('get', 'manifest', helm)).map(bodyOf);
  const live = await namespace.list(`widgets.${apiVersion.split('/')[0]}`);
  expect(live).toHaveLength(texts.length);
  expect(byName(read)).toEqual(byName(live));
});
