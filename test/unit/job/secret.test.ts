import { describe, expect, test } from '@jest/globals';
import type { Spec } from '../../../src/api/spec/spec.js';
import type { Attempt } from '../../../src/api/status/memory.js';
import { commandFor } from '../../../src/job/command.js';
import { digestsOf } from '../../../src/job/inputs.js';
import { manifestsFor } from '../../../src/job/manifests.js';
import type { Related } from '../../../src/job/related.js';
import { aChart, anAttempt, defaults, START, unrelated } from '../builders.js';

interface Login {
  spec?: Partial<Spec>;
  data?: Record<string, string>;
  proxy?: Record<string, string>;
}

const LATER = { startedAt: new Date(START + 1).toISOString() };

function made({ spec, data = {}, proxy = {} }: Login, overrides: Partial<Attempt> = {}, uid = 'salt') {
  const chart = aChart(spec);
  const related: Related = { ...unrelated, objects: [{ kind: 'Secret', name: 's', uid, data }] };
  const attempt = anAttempt(aChart(), { ...digestsOf(chart, related, undefined), ...overrides });
  const settings = { ...defaults, proxy };
  const command = commandFor({ chart, related, defaults: settings }, attempt, undefined);
  const { job, secret } = manifestsFor(chart, attempt, command, settings);
  return { job, attempt, name: secret?.metadata?.name, data: secret?.data };
}

const inSecret = {
  authSecret: (password) => ({ spec: { authSecret: { name: 's' } }, data: { username: 'me', password } }),
  dockerRegistrySecret: (password) => ({
    spec: { dockerRegistrySecret: { name: 's' } },
    data: { '.dockerconfigjson': JSON.stringify({ auths: { host: { password } } }) },
  }),
  'an age key': (password) => ({
    spec: { decryption: { secretName: 's' }, valuesContent: 'a: ENC[x]\nsops:\n  mac: ENC[y]\n' },
    data: { key: `AGE-SECRET-KEY-${password}` },
  }),
} satisfies Record<string, (password: string) => Login>;

const inRepo = (password: string): Login => ({ spec: { repo: `https://me:${password}@example.test` } });
const inChart = (password: string): Login => ({ spec: { chart: `oci://me:${password}@example.test/web` } });
const inProxy = (password: string): Login => ({ proxy: { HTTPS_PROXY: `http://me:${password}@proxy.test` } });

describe.each(Object.entries(inSecret))('with %s', (_, login) => {
  test("the Job depends on the password only through a digest that is salted with the Secret's UID", () => {
    const [right, wrong] = [made(login('right')), made(login('wrong'), { accessDigest: 'any' })];
    expect(right.data).not.toEqual(wrong.data);
    expect(made(login('right'), { accessDigest: 'any' }).job).toEqual(wrong.job);
    expect(made(login('right'), {}, 'other').attempt.accessDigest).not.toBe(right.attempt.accessDigest);
  });

  test("a new password renames the Job's Secret", () => {
    expect(made(login('new')).name).not.toBe(made(login('old')).name);
  });

  test('an attempt that is repeated after a crash finds the same Secret', () => {
    expect(made(login('same'), LATER)).toMatchObject({
      name: made(login('same')).name,
      data: made(login('same')).data,
    });
  });
});

describe.each([
  ['repo', inRepo, { generation: 2 }],
  ['chart', inChart, { generation: 2 }],
  ["the proxy's URL", inProxy, LATER],
])('with a login in %s', (_, login, next) => {
  test('the Job is the same for any password', () => {
    const [right, wrong] = [made(login('right')), made(login('wrong'))];
    expect(right.data).not.toEqual(wrong.data);
    expect(right.job).toEqual(wrong.job);
  });

  test("the edit or the restart that brings a new password renames the Job's Secret", () => {
    expect(made(login('new'), next).name).not.toBe(made(login('old')).name);
  });
});

test.each([false, true])("new values rename the Job's Secret, with ignoreUpdates: %j", (ignoreUpdates) => {
  const spec = { valuesSecrets: [{ name: 's', ignoreUpdates }] };
  const nameFor = (text: string) => made({ spec, data: { 'values.yaml': text } }).name;
  expect(nameFor('a: 1')).not.toBe(nameFor('a: 2'));
});
