import { expect, test } from '@jest/globals';
import { isFloating, resolveSource, writtenSource, type Source } from '../../src/job/source.js';
import { REPO } from './builders.js';

const STABLE = 'https://stable.example.test';
const OCI = 'oci://registry.example.test:5000/charts';
const resolve = (source: Source) => resolveSource(writtenSource(source), STABLE);

test.each<[string, Source, Source]>([
  ['white space is dropped', { chart: ' a\n', repo: ` ${REPO} `, version: ' ' }, { chart: 'a', repo: REPO }],
  ['stable/NAME is in the stable repository', { chart: 'stable/a' }, { chart: 'a', repo: STABLE }],
  ['the repo "stable" is the stable repository', { chart: 'a', repo: 'stable' }, { chart: 'a', repo: STABLE }],
  ["a repo wins over the chart's prefix", { chart: 'stable/a', repo: REPO }, { chart: 'a', repo: REPO }],
  ['a prefix stays if dropping it would make a flag', { chart: 'x/--a', repo: REPO }, { chart: 'x/--a', repo: REPO }],
  [
    'an OCI repo is joined to the chart',
    { chart: 'a', repo: `${OCI}/`, version: '1' },
    { chart: `${OCI}/a`, version: '1' },
  ],
  ['a URL needs no repo', { chart: `${REPO}/a.tgz`, repo: REPO }, { chart: `${REPO}/a.tgz` }],
  ['a path in the job image is passed on', { chart: '/charts/a' }, { chart: '/charts/a' }],
])('%s', (_, written, resolved) => expect(resolve(written)).toEqual(resolved));

test.each<[Source, string]>([
  [{ chart: ' ' }, 'spec.chart: is empty'],
  [{ chart: ' --help' }, 'spec.chart: must not start with "-"'],
  [{ chart: 'a', version: '1\n2' }, 'spec.version: must be one line'],
  [{ chart: 'a' }, 'spec.repo: is missing'],
  [{ chart: 'a', repo: 'bitnami' }, 'spec.repo: must be a URL'],
  [{ chart: 'a', repo: 'https://user:wo/rd@example.test' }, 'spec.repo: write a "/" in a password as %2F'],
])('%j is refused', (source, message) => expect(() => resolve(source)).toThrow(message));

test.each<Source>([
  { chart: 'a' },
  { chart: 'a', version: '^1.2.3' },
  { chart: 'a', version: '1.2' },
  { chart: `${OCI}/a` },
])('%j can be pinned', (source) => expect(isFloating(source)).toBe(true));

test.each<Source>([
  { chart: 'a', version: 'v1.2.3-rc.1+b' },
  { chart: `${OCI}/a:1.2.3` },
  { chart: `${OCI}/a@sha256:00` },
  { chart: `${REPO}/a.tgz` },
])('%j already names its chart', (source) => expect(isFloating(source)).toBe(false));
