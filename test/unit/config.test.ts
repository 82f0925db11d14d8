import { expect, test } from '@jest/globals';
import { readConfig } from '../../src/config.js';

test.each<[string, string[], NodeJS.ProcessEnv, object]>([
  [
    'nothing set gives the defaults',
    [],
    {},
    { watchNamespace: [], helmTimeout: 300, maxConcurrentJobs: 10, jobServiceAccount: 'helm-runner' },
  ],
  ['a variable is read', [], { HELM_TIMEOUT: '10m' }, { helmTimeout: 600 }],
  ['a flag wins over its variable', ['--job-image', 'flag:1'], { JOB_IMAGE: 'variable:1' }, { jobImage: 'flag:1' }],
  ['a blank value means the default', [], { MAX_CONCURRENT_JOBS: ' ' }, { maxConcurrentJobs: 10 }],
  ['an empty flag undoes its variable', ['--watch-namespace='], { WATCH_NAMESPACE: 'a' }, { watchNamespace: [] }],
  ['namespaces are a list without repeats', [], { WATCH_NAMESPACE: 'a, b,,a' }, { watchNamespace: ['a', 'b'] }],
  ['the port may be 0', ['--listen-port=0'], {}, { listenPort: 0 }],
])('%s', (_, args, env, config) => expect(readConfig(args, env)).toMatchObject({ kind: 'Run', config }));

test.each([
  ['WATCH_NAMESPACE', 'a,Not_One'],
  ['JOB_IMAGE', 'two words'],
  ['JOB_SERVICE_ACCOUNT', 'Runner'],
  ['HELM_TIMEOUT', 'soon'],
  ['MAX_CONCURRENT_JOBS', '0'],
  ['MAX_CONCURRENT_JOBS', '1e3'],
  ['STABLE_REPO_URL', 'ftp://example.test'],
  ['LISTEN_PORT', '65536'],
  ['LOG_LEVEL', 'loud'],
])('%s=%s is refused by name', (name, value) => {
  expect(() => readConfig([], { [name]: value })).toThrow(new RegExp(`^${name} \\(--.*, not "${value}"$`));
});

test('every bad setting is named at once', () => {
  expect(() => readConfig([], { HELM_TIMEOUT: 'x', LOG_LEVEL: 'x' })).toThrow(/HELM_TIMEOUT.*\nLOG_LEVEL/);
});

test('an unknown flag is refused by name', () => {
  expect(() => readConfig(['--watch-namespaces=a'], {})).toThrow('--watch-namespaces');
});

test.each([
  ['--help', /^Usage: /],
  ['--version', /^\d+\.\d+\.\d+/],
])('%s prints even if a setting is bad', (flag, text) => {
  expect(readConfig([flag], { LOG_LEVEL: 'x' })).toEqual({ kind: 'Print', text: expect.stringMatching(text) });
});
