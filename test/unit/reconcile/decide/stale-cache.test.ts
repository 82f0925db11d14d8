import { expect, test } from '@jest/globals';
import { awaitedJob, mayBeStale } from '../../../../src/reconcile/decide/stale-cache.js';
import { Cache } from '../../../../src/reconcile/observe/cache.js';
import { aChart, anExit, START } from '../../builders.js';
import { after, edit, jobsGone, metadata, pass, pod, seconds, statusLost, type Change } from './situations.js';

const unheld = metadata({ finalizers: [] });
const starting = pod({ kind: 'NotStarted' });

test.each<[string, Change[], boolean]>([
  ['a new HelmChart', [unheld], false],
  ['a Job that has just been created', [pass], false],
  ['a pod that takes a few seconds to start', [pass, starting, seconds(9)], false],
  ['a Helm that runs for long', [pass, pod({ kind: 'Running' }), seconds(600)], false],
  ['a settled HelmChart whose Jobs are gone', [pass, pod(anExit(0, {})), pass, jobsGone], false],
  ['lost status', [pass, statusLost], true],
  ['an edited HelmChart that has lost its finalizer and its status', [pass, edit({}), unheld, statusLost], true],
  ['a Job that is missing', [pass, jobsGone], true],
  ['a Job that gets no pod', [pass, seconds(2)], true],
  ['a pod that is slow to start', [pass, starting, seconds(10)], true],
  ['a pod that cannot start', [pass, pod({ kind: 'NotStarted', blockedBy: 'ErrImagePull' })], true],
  ['a pod that ended without Helm', [pass, pod({ kind: 'Unaccounted' })], true],
])('whether %s costs a list of Jobs and pods', (_, story, expected) => {
  const observed = after(...story);
  expect(mayBeStale(observed, observed.now)).toBe(expected);
});

test.each([
  [1, 'after', START + 1000, true],
  [1, 'before', START - 1000, false],
  [0, 'after', START + 1000, false],
])('whether exit code %d costs a list, if pods were listed %s the Job began', (code, _, podsListedAt, expected) => {
  expect(mayBeStale({ ...after(pass, pod(anExit(code, {}))), podsListedAt }, START + 2000)).toBe(expected);
});

test.each<[string, Change[], boolean]>([
  ['a new Job that the cache lacks', [pass, jobsGone], true],
  ['a new Job that the cache has', [pass], false],
  ['a Job that has been missing for a while', [pass, jobsGone, seconds(2)], false],
  ['a Job whose result is recorded', [pass, pod(anExit(0, {})), pass, jobsGone], false],
])('whether %s is asked for by name', (_, story, expected) => {
  const observed = after(...story);
  expect(awaitedJob(observed, observed.now)).toBe(expected ? observed.chart.status.jobName : undefined);
});

test.each<[string, Change[], boolean]>([
  ['during an attempt', [pass], true],
  ['at rest', [pass, pod(anExit(0, {})), pass], false],
])(
  'whether the successor of a HelmChart that vanished %s costs a list, until its first attempt',
  (_, story, expected) => {
    const cache = new Cache(() => undefined);
    const { chart: predecessor } = after(...story);
    const successor = aChart({}, { uid: 'uid-2', resourceVersion: '2', finalizers: [] });
    cache.charts.put(predecessor);
    cache.charts.delete(predecessor);
    cache.charts.put(successor);
    expect(mayBeStale(cache.factsAbout(successor), START)).toBe(expected);

    const { status } = after(pass, pod(anExit(0, {})), pass).chart;
    const settled = { ...aChart({}, { uid: 'uid-2', resourceVersion: '3' }), status };
    cache.charts.put(settled);
    expect(mayBeStale(cache.factsAbout(settled), START)).toBe(false);
  },
);
