import { expect, test } from '@jest/globals';
import { proxyFor } from '../../../../src/api/syntax/proxy.js';

const PROXY = 'http://proxy.test:3128';

test.each<[string, object, string | undefined]>([
  ['https://a.test', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://a.test', { https_proxy: 'proxy.test:3128' }, PROXY],
  ['https://a.test', { HTTP_PROXY: PROXY }, undefined],
  ['http://a.test', { HTTP_PROXY: PROXY }, PROXY],
  ['https://localhost:6443', { HTTPS_PROXY: PROXY }, undefined],
  ['https://127.0.0.2', { HTTPS_PROXY: PROXY }, undefined],
  ['https://[::1]:6443', { HTTPS_PROXY: PROXY }, undefined],
])('the proxy for %s with %j', (url, env, expected) => expect(proxyFor(new URL(url), { ...env })).toBe(expected));

test.each([
  ['*', 'a.test', true],
  ['b.test, A.test', 'a.test', true],
  ['a.test', 'x.a.test', true],
  ['a.test', 'xa.test', false],
  ['.a.test', 'a.test', false],
  ['*.a.test', 'x.a.test', true],
  ['a.test:443', 'a.test', true],
  ['a.test:8443', 'a.test', false],
  ['10.0.0.0/8', '10.1.2.3:6443', true],
  ['10.0.0.0/8', '11.1.2.3', false],
  ['10.0.0.0/99', '10.1.2.3', false],
  ['fd00::/8', '[fd00::1]', true],
])('NO_PROXY=%s covers %s: %s', (entries, host, isDirect) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: PROXY, no_proxy: entries })).toBe(
    isDirect ? undefined : PROXY,
  );
});
