import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  isFloating,
  parseSource,
  urlCredentials,
  type WrittenSource as Source,
} from '../../../../src/job/source/source.js';
import { REPO, SEEDED } from '../../builders.js';

const STABLE = 'https://stable.example.test';
const OCI = 'oci://registry.example.test:5000/charts';
const resolve = (source: Source) => ({ ...parseSource(source, STABLE), kind: undefined });
const floats = (source: Source) => isFloating(parseSource({ repo: REPO, ...source }, STABLE));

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
  ['a login is dropped', { chart: 'a', repo: 'https://u:p@ss@h/x' }, { chart: 'a', repo: 'https://h/x' }],
  ['the user of an SSH URL stays', { chart: 'git+ssh://git@h/r@a' }, { chart: 'git+ssh://git@h/r@a' }],
  ['the password of an SSH URL does not', { chart: 'git+ssh://git:p@h/r' }, { chart: 'git+ssh://h/r' }],
  ["an @ in a plugin's path stays", { chart: 'git+https://h:8443/r@a' }, { chart: 'git+https://h:8443/r@a' }],
  ['a scope in a path stays', { chart: 'https://[::1]:8443/@s/a.tgz' }, { chart: 'https://[::1]:8443/@s/a.tgz' }],
  ['an OCI digest moves to the name', { chart: `${OCI}/a`, version: 'sha256:00' }, { chart: `${OCI}/a@sha256:00` }],
  [
    'a version stays beside its digest',
    { chart: 'a', repo: OCI, version: '1.0.0@sha256:00' },
    { chart: `${OCI}/a@sha256:00`, version: '1.0.0' },
  ],
])('%s', (_, written, resolved) => expect(resolve(written)).toEqual(resolved));

test.each([
  [{ chart: 'a', repo: REPO, chartContent: 'AA==' }, 'Inline'],
  [{ chart: 'a', repo: 's3://bucket' }, 'Repository'],
  [{ chart: 'a', repo: OCI }, 'Registry'],
  [{ chart: `${REPO}/a.tgz` }, 'Archive'],
  [{ chart: '/charts/a' }, 'Path'],
  [{ chart: 'known/a' }, 'Alias'],
])('%j is of the kind %s', (spec, kind) => expect(parseSource(spec, STABLE).kind).toBe(kind));

test.each<[Source, string]>([
  [{ chart: ' ' }, 'spec.chart: is empty'],
  [{ chart: ' --help' }, 'spec.chart: must not start with "-"'],
  [{ chart: 'a', version: '1\n2' }, 'spec.version: must be one line'],
  [{ chart: 'a' }, 'spec.repo: is missing'],
  [{ chart: 'a', repo: 'bitnami' }, 'spec.repo: must be a URL'],
  [{ chart: 'a', repo: 'https://user:wo/rd@example.test' }, 'spec.repo: write a "/" in a password as %2F'],
  [{ chart: 'a', repo: 'https://user:12/34@example.test' }, 'spec.repo: write a "/" in a password as %2F'],
  [{ chart: 'a', repo: 'https://user:word/@example.test' }, 'spec.repo: write a "/" in a password as %2F'],
  [{ chart: 'git+https://user:wo/rd@example.test' }, 'spec.chart: write a "/" in a password as %2F'],
])('%j is refused', (source, message) => expect(() => resolve(source)).toThrow(message));

test.each<Source>([
  { chart: 'a' },
  { chart: 'a', version: '^1.2.3' },
  { chart: 'a', version: '1.2' },
  { chart: `${OCI}/a` },
])('%j can be pinned', (source) => expect(floats(source)).toBe(true));

test.each<Source>([
  { chart: 'a', version: 'v1.2.3-rc.1+b' },
  { chart: `${OCI}/a:1.2.3` },
  { chart: `${OCI}/a@sha256:00` },
  { chart: `${REPO}/a.tgz` },
])('%j already names its chart', (source) => expect(floats(source)).toBe(false));

test.each<[string, Source, object | undefined]>([
  ['are absent without an @', { chart: 'a', repo: REPO }, undefined],
  ['may hold a bare @, : or %', { chart: 'a', repo: 'https://u@x:p:@%@h' }, { username: 'u@x', password: 'p:@%' }],
  ["of a repo never go to an archive's host", { chart: 'https://other/a.tgz', repo: 'https://u:p@h' }, undefined],
  ['are not the user of an SSH URL', { chart: 'a', repo: 'git+ssh://git@h/r' }, undefined],
])("a URL's credentials %s", (_, source, expected) => expect(urlCredentials(source)).toEqual(expected));

test.each(['token', 'token:', ':token'])('https://%s@ is refused, since Helm would not send it', (login) =>
  expect(() => urlCredentials({ chart: 'a', repo: `https://${login}@h` })).toThrow('spec.repo: needs both'),
);

test('any percent-encoded login is read back whole, and none of it stays in the source', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  fc.assert(
    fc.property(text, text, (username, password) => {
      const repo = `https://${encodeURIComponent(username)}:${encodeURIComponent(password)}@h/x`;
      expect(urlCredentials({ chart: 'a', repo })).toEqual({ username, password });
      expect(resolve({ chart: 'a', repo })).toEqual({ chart: 'a', repo: 'https://h/x' });
    }),
    SEEDED,
  );
});
