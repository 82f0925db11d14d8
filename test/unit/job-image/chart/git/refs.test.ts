import { expect, test } from '@jest/globals';
import { refsIn, resolve, tagOfCommit } from '../../../../../job-image/src/chart/git/refs.js';

const id = (letter: string) => letter.repeat(40);
const refs = refsIn(
  Object.entries({
    HEAD: 'a',
    'refs/heads/main': 'a',
    'refs/heads/2.x': 'b',
    'refs/heads/both': 'b',
    'refs/heads/3.x': 'b',
    'refs/tags/both': 'c',
    'refs/tags/v1': 'c',
    'refs/tags/v1.0.0': 'c',
    'refs/tags/v1.2.0': 'f',
    'refs/tags/v1.2.0^{}': 'd',
    'refs/tags/1.10.0-rc.1': 'e',
    'refs/tags/2.0.0': 'e',
  })
    .map(([name, letter]) => `${id(letter)}\t${name}\n`)
    .join(''),
);

test.each([
  ['', 'a'],
  ['main', 'a'],
  ['refs/heads/2.x', 'b'],
  ['3.x', 'b'],
  ['v1', 'c'],
  ['1.0.0', 'c'],
  ['1.x', 'd'],
  ['>=1.0.0, <2.0.0', 'd'],
  ['>=1.0.0-0 <2.0.0-0', 'e'],
  [id('9'), '9'],
])('the ref "%s" is the commit %s', (ref, letter) => expect(resolve(ref, refs).commit).toBe(id(letter)));

test('a range takes tags with and without a "v" alike', () => {
  const mixed = refsIn(`${id('a')}\trefs/tags/1.0.0\n${id('b')}\trefs/tags/v1.5.0\n`);
  expect(resolve('1.x', mixed).commit).toBe(id('b'));
});

test('an annotated tag is fetched by its own object, which any server gives', () => {
  expect([resolve('v1.2.0', refs).object, resolve(id('d'), refs).object]).toEqual([id('f'), id('f')]);
});

test.each([
  ['both', 'both a branch and a tag'],
  ['2.x', 'both a branch and a range'],
  ['4.x', 'no branch or tag that matches "4.x"'],
  ['abcdef1', 'all 40 characters'],
])('the ref %s is refused', (ref, message) => expect(() => resolve(ref, refs)).toThrow(message));

test.each([
  ['d', '1.x', 'v1.2.0'],
  ['d', '2.0.0', undefined],
  ['a', 'main', undefined],
  ['c', 'v1', undefined],
])('the commit %s has, in the range %s, the tag %s', (letter, range, tag) =>
  expect(tagOfCommit(id(letter), range, refs)).toBe(tag),
);
