import { beforeEach, expect, test } from '@jest/globals';
import { Store } from '../../../src/runtime/store.js';

const item = (version: number, group = 'g', namespace = 'a') => ({
  metadata: { namespace, name: 'x', resourceVersion: String(version) },
  group,
});
type Item = ReturnType<typeof item>;

let store: Store<Item>;
let heard: Item[];

beforeEach(() => {
  heard = [];
  store = new Store<Item>(
    ({ group }) => [group],
    (object) => heard.push(object),
  );
  store.put(item(1));
  heard.length = 0;
});

test('a change is heard as it was and as it is, and moves the object between groups', () => {
  store.put(item(2, 'h'));
  expect(heard).toEqual([item(1), item(2, 'h')]);
  expect([store.group('g'), store.group('h')]).toEqual([[], [item(2, 'h')]]);
});

test('a change that does not matter is stored, but not heard', () => {
  const isSame = (before: Item, after: Item) => before.group === after.group;
  store = new Store<Item>(
    ({ group }) => [group],
    (object) => heard.push(object),
    isSame,
  );
  for (const each of [item(1), item(2), item(3, 'h')]) store.put(each);
  store.delete(item(3));
  expect(heard).toEqual([item(1), item(2), item(3, 'h'), item(3, 'h')]);
});

test('a better copy replaces only its own version', () => {
  store.correct(item(2, 'newer'));
  expect(store.all()).toEqual([item(1)]);
  store.correct(item(1, 'whole'));
  expect(store.all()).toEqual([item(1, 'whole')]);
});

test('a list that changes nothing is not heard', () => {
  store.replace('', [item(1)]);
  expect(heard).toEqual([]);
});

test('a deletion is heard, and empties the group', () => {
  store.delete(item(2));
  expect([heard, store.all(), store.group('g')]).toEqual([[item(1)], [], []]);
});

test.each([
  ['b', [item(1)]],
  ['', []],
])('an empty list of namespace %j drops only what it covers', (namespace, left) => {
  store.put(item(2, 'g', 'b'));
  store.replace(namespace, []);
  expect(store.all()).toEqual(left);
});

test('a late watch event does not undo our own writes', () => {
  store.wrote(item(1), item(2));
  store.wrote(item(2), item(3));
  store.put(item(2));
  expect(store.get('a/x')).toEqual(item(3));
  store.put(item(4));
  expect(store.get('a/x')).toEqual(item(4));
});

test('a late answer to a write does not undo the watch', () => {
  store.put(item(3));
  store.wrote(item(1), item(2));
  expect(store.get('a/x')).toEqual(item(3));
});

test('a late answer to a write does not bring back a deleted object', () => {
  store.delete(item(3));
  store.wrote(item(1), item(2));
  expect(store.all()).toEqual([]);
});
