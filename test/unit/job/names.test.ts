import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { chartLabel, filesName, jobName } from '../../../src/job/names.js';
import { aChart, SEEDED } from '../builders.js';

const named = (name: string, uid = 'uid-1') => aChart({}, { name, uid });

test('stored names never change', () => {
  expect(jobName(named('web'), 1)).toBe('web-c41c7c2-1');
  expect(filesName(named('web'), { 'values.yaml': 'a: 1\n' })).toBe('web-c41c7c2-96f97e6cd227');
  expect(chartLabel('a'.repeat(64))).toBe(`${'a'.repeat(52)}-659184ac81`);
});

test('a name that fits is its own label', () => expect(chartLabel('a.'.repeat(31) + 'a')).toBe('a.'.repeat(31) + 'a'));

test('long names that start alike get different labels', () => {
  expect(chartLabel(`${'a'.repeat(70)}1`)).not.toBe(chartLabel(`${'a'.repeat(70)}2`));
});

test('a HelmChart that is created again gets new Job names', () => {
  expect(jobName(named('web', 'uid-2'), 1)).not.toBe(jobName(named('web'), 1));
});

test('any legal HelmChart name gives legal names and labels', () => {
  const names = fc
    .array(fc.constantFrom('a', '0', '-b', '.c', '---d'), { maxLength: 60, size: 'max' })
    .map((parts) => `a${parts.join('')}`);
  const property = fc.property(names, fc.integer({ min: 1, max: 1e9 }), (name, number) => {
    expect(jobName(named(name), number)).toMatch(/^[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$/);
    expect(filesName(named(name), {})).toMatch(/^[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$/);
    expect(chartLabel(name)).toMatch(/^[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?$/);
  });
  fc.assert(property, SEEDED);
});
