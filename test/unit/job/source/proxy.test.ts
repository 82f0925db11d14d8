import { expect, test } from '@jest/globals';
import { proxyInputs } from '../../../../src/job/source/proxy.js';

const PROXY = 'http://proxy.example.test:3128';
const API = '$(KUBERNETES_SERVICE_HOST)';

test.each([{}, { NO_PROXY: 'a' }])('%j names no proxy, and adds nothing', (settings) =>
  expect(proxyInputs(settings as Record<string, string>)).toEqual({}),
);

test.each<[Record<string, string>, string]>([
  [{}, API],
  [{ no_proxy: 'a,.b' }, `a,.b,${API}`],
  [{ NO_PROXY: 'a', no_proxy: 'a' }, `a,${API}`],
  [{ NO_PROXY: 'a', no_proxy: 'b' }, `a,b,${API}`],
  [{ NO_PROXY: '$(HOME)' }, `$$(HOME),${API}`],
])('with %j, both spellings of NO_PROXY are %s', (settings, list) =>
  expect(proxyInputs({ https_proxy: PROXY, ...settings }).env).toEqual({
    https_proxy: PROXY,
    NO_PROXY: list,
    no_proxy: list,
  }),
);

test("a proxy with a login is in the Job's Secret, and not in its spec", () => {
  const HTTPS_PROXY = 'http://user:pa$$word@proxy.example.test';
  expect(proxyInputs({ HTTPS_PROXY, HTTP_PROXY: PROXY })).toEqual({
    env: { HTTP_PROXY: PROXY, NO_PROXY: API, no_proxy: API },
    secrets: { HTTPS_PROXY },
    secretEnv: ['HTTPS_PROXY'],
    files: {},
  });
});
