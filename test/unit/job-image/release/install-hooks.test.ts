import { expect, test } from '@jest/globals';
import { missedHooks, whyNotAdopted, whyNotRepeated } from '../../../../job-image/src/release/install-hooks.js';
import { an, aSurvey, history, stored } from '../builders.js';

test.each([
  ['a failed install', 'failed:a1', 't1', ['post-install'], 1],
  ['a failed install whose hook runs at upgrades too', 'failed:a1', 't1', ['pre-install', 'pre-upgrade'], 0],
  [
    'a failed install whose hook runs at another point of an upgrade',
    'failed:a1',
    't1',
    ['pre-install', 'post-upgrade'],
    1,
  ],
  ['a failed install with only a test', 'failed:a1', 't1', ['test'], 0],
  ['a failed upgrade', 'superseded:a1 failed:a2', 't2', ['post-install'], 0],
  ['an install that worked', 'deployed:a1', 't1', ['post-install'], 0],
])('the hooks that are missed after %s', (_, text, last_deployed, events, count) => {
  const base = stored(history(text)[0], { info: { first_deployed: 't1', last_deployed }, hooks: [{ events }] });
  expect(missedHooks(base)).toHaveLength(count);
});

const deleted = (policy) => an('Job', 'a', { annotations: { 'helm.sh/hook-delete-policy': policy } });

test.each([
  ['a Job', an('Job'), true, undefined],
  ['a Secret that was never made', an('Secret'), false, undefined],
  ['a Secret', an('Secret'), true, 'that would replace Secret a'],
  ['a claim, which the gate spares', an('PersistentVolumeClaim'), true, undefined],
  ['a Job that Helm replaces', deleted('hook-succeeded, before-hook-creation'), true, undefined],
  ['a Job that Helm does not replace', deleted('hook-succeeded'), true, expect.stringContaining('Job a exists')],
])('what keeps an install hook from running again, if it is %s', (_, hook, exists, why) => {
  expect(whyNotRepeated([hook], aSurvey({ stored: exists ? [hook] : [] }).live)).toEqual(why);
});

test.each([
  [{ a: 1, env: [{ name: 'A', value: '2' }], b: 'new' }, true],
  [{ a: 1, env: [{ name: 'A', value: '1' }], b: { c: 'new' } }, true],
  [{ env: [{ name: 'A', value: '1' }] }, false],
  [{ a: 1, env: [] }, false],
  [{ a: 1, env: [{ name: 'B', value: '1' }] }, false],
])('whether a client-side install can turn an object into %j', (spec, can) => {
  const before = an('Pod', 'a', { spec: { a: 1, env: [{ name: 'A', value: '1' }] } });
  expect(!whyNotAdopted(aSurvey({ stored: [before], rendered: [an('Pod', 'a', { spec })] }))).toBe(can);
});
