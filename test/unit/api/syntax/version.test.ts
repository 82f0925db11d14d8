import { expect, test } from '@jest/globals';
import { mayBeRange } from '../../../../src/api/syntax/version.js';

test.each([
  ...[
    '',
    '*',
    '1.x',
    'v1.2',
    '^1.2.3-0',
    '~> 1.2',
    '>=1.0.0 <2.0.0',
    '>=1<2',
    '1.0 - 2.0',
    '1 || 2',
    '!=1.2.0, >1',
    '1.2.3_b',
  ].map((text) => [text, true] as const),
  ...['latest', 'main', '1.2.3.4', '${VERSION}', '1.2.three'].map((text) => [text, false] as const),
])('the version "%s"', (text, isRange) => {
  expect(mayBeRange(text)).toBe(isRange);
});
