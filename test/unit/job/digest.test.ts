import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Spec } from '../../../src/api/spec/spec.js';
import { digest } from '../../../src/job/digest.js';
import { digestsOf } from '../../../src/job/inputs.js';
import { aChart, SEEDED, unrelated } from '../builders.js';

const of = (spec: Partial<Spec>, run = '') =>
  digestsOf(aChart(spec, { annotations: { 'helm.kubedex.com/run': run } }), unrelated, undefined);

// Clusters hold these values. If one of them fails, fix the code: a new digest would rerun every chart.
describe('stored digests never change', () => {
  test('for a chart name alone', () => {
    expect(of({ repo: undefined })).toMatchObject({
      digest: '5b53589455a453900b6ded7a2cf4eab0',
      sourceDigest: '5b53589455a453900b6ded7a2cf4eab0',
    });
  });

  test('for a source, values and a run annotation', () => {
    const set = { b: [1, { y: true, x: null }], 10: 'é', 9: 1.5 };
    expect(of({ version: '1.2.3', valuesContent: 'a: 1\n', set, setString: { c: 'd' } }, '1')).toMatchObject({
      digest: '26b8c25cc494a8dc251ebce38f755a42',
      sourceDigest: of({ version: '1.2.3' }).sourceDigest,
      run: '391552c099c101b131feaf24c5795a6a',
    });
  });
});

test.each<Partial<Spec>>([{ chart: 'redis' }, { repo: 'stable' }, { version: '2' }])(
  '%j changes both digests',
  (spec) => {
    expect(of(spec).digest).not.toBe(of({}).digest);
    expect(of(spec).sourceDigest).not.toBe(of({}).sourceDigest);
  },
);

test('where an entry of valuesFrom goes is part of the digest', () => {
  const related = {
    ...unrelated,
    objects: [{ kind: 'ConfigMap', name: 'a', uid: '1', data: { 'values.yaml': 'a: 1' } }],
  };
  const digests = [{}, { base: false }, { base: true }, { targetPath: 'a' }, { targetPath: 'b' }].map((place) => {
    const chart = aChart({ valuesContent: 'a: 2', valuesFrom: [{ kind: 'ConfigMap', name: 'a', ...place }] });
    return digestsOf(chart, related as never, undefined).digest;
  });

  expect(digests.map((each) => digests.indexOf(each))).toEqual([0, 0, 2, 3, 4]);
});

test.each<Partial<Spec>>([
  { valuesContent: '# note' },
  { set: { a: '' } },
  { setString: { a: '' } },
  { valuesFiles: ['a.yaml'] },
  { commonMetadata: { labels: { a: '' } } },
  { postRenderers: [{ kustomize: { images: [{ name: 'a' }] } }] },
])("%j changes the digest, but not the source's", (spec) => {
  expect(of(spec).digest).not.toBe(of({}).digest);
  expect(of(spec).sourceDigest).toBe(of({}).sourceDigest);
});

test.each<Partial<Spec>>([
  { timeout: 5, wait: false, createNamespace: false, jobImage: 'mine:1', ignore: true },
  { version: '', valuesContent: '', set: {}, setString: {} },
  { chart: ' nginx\n' },
])('%j changes no digest', (spec) => expect(of(spec)).toEqual(of({})));

test('a run annotation that is removed still counts as the last one seen', () => {
  expect(digestsOf(aChart(), unrelated, of({}, '1').run)).toEqual(of({}, '1'));
});

test('the order of a list matters', () => expect(digest([1, 2])).not.toBe(digest([2, 1])));

test('the order of keys never matters', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), (map) => {
    expect(digest({ map: Object.fromEntries(Object.entries(map).reverse()) })).toBe(digest({ map }));
  });
  fc.assert(property, SEEDED);
});
