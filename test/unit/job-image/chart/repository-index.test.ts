import { expect, test } from '@jest/globals';
import { parseIndex } from '../../../../job-image/src/chart/repository-index.js';

const versionsIn = (index: string, chart = 'web') => parseIndex(index)(chart).map(({ version }) => version);

test.each([
  ['YAML', 'entries:\n  web:\n  - {version: 1.10, urls: [a]}\n  db:\n  - {version: 2.0.0, urls: [b]}', ['1.10']],
  ['JSON', '{"entries": {"web": [{"version": "1.0.0", "urls": ["a"]}]}}', ['1.0.0']],
  ['an alias', 'entries: {db: [{version: 1.0.0, urls: &u [a]}], web: [{version: 2.0.0, urls: *u}]}', ['2.0.0']],
  ['a removed version', 'entries: {web: [{version: 1.0.0, urls: [a], removed: true}]}', []],
  ['a version that is nowhere', 'entries: {web: [{version: 1.0.0}, {version: 2.0.0, urls: null}]}', []],
  ['empty entries', 'entries:\n  web:\n  -\n  - null\n  - {urls: [a]}', []],
  ['a chart with no entries', 'entries:\n  web:\n', []],
  ['no charts', 'entries:\n', []],
  ['nothing', '', []],
  ['a page', '<html>Sign in</html>', []],
])('an index with %s', (_, index, versions) => {
  expect(versionsIn(index)).toEqual(versions);
});

test("a chart's name is only a name", () => {
  expect(versionsIn('entries: {}', 'constructor')).toEqual([]);
});
