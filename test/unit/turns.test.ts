import { expect, test } from '@jest/globals';
import { Cache } from '../../src/reconcile/cache.js';
import { decide } from '../../src/reconcile/decide.js';
import { Turns } from '../../src/reconcile/turns.js';
import { anExit } from './builders.js';
import { after, edit, pass, pod, seconds, type Change } from './situations.js';

const KEY = 'apps/web';
const running = [pass, pod({ kind: 'Running' })];
const exited = [pass, pod(anExit(0, {})), seconds(1)];

test.each<[string, 'before' | 'after', string, Change[]]>([
  ['is about to start a Job', 'before', 'nothing', []],
  ['is about to start a Job', 'after', 'its release and its slot', []],
  ['has a Job running', 'before', 'its release and its slot', [...running, edit({})]],
  [
    'has a Job that cannot start',
    'before',
    'its release',
    [pass, pod({ kind: 'NotStarted', obstacle: 'ErrImagePull' })],
  ],
  ['has a result to record', 'before', 'its release', exited],
  ['has a result to record', 'after', 'nothing', exited],
  ['has a result to record and a Job to start', 'before', 'its release', [...exited, edit({ version: '2.0.0' })]],
  [
    'has a result to record and a Job to start',
    'after',
    'its release and its slot',
    [...exited, edit({ version: '2.0.0' })],
  ],
])('a chart that %s, and fails %s its status is written, keeps %s', (_, when, expected, story) => {
  const observed = after(...story);
  const release = { namespace: 'apps', name: 'web' };
  const cache = new Cache(() => undefined);
  const turns = new Turns(cache, 1, () => undefined);
  cache.charts.put((when === 'after' ? pass(observed) : observed).chart);
  turns.set(KEY, { kind: 'Hold', release });

  turns.setAfterFailure(KEY, decide(observed));

  const { releaseIsFree, slotIsFree } = turns.of('apps/other', release);
  const kept = [!releaseIsFree && 'its release', !slotIsFree && 'its slot'].filter(Boolean);
  expect(kept.join(' and ') || 'nothing').toBe(expected);
});
