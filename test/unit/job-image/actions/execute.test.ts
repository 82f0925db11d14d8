/** How a failure becomes an outcome. The action and its surroundings are stand-ins. */
import { expect, jest, test } from '@jest/globals';
import type { World } from '../../../../job-image/src/actions/world.js';
import { Failure } from '../../../../job-image/src/io/failure.js';
import { aRequest } from '../builders.js';

let chart: object;
let cause: Failure;
const log = { warnings: [], redact: String, error: jest.fn(), hideSecretsIn: jest.fn() };

jest.unstable_mockModule('../../../../job-image/src/actions/plan.js', () => ({
  plan: () => Promise.reject(cause),
  publish: jest.fn(),
}));
jest.unstable_mockModule('../../../../job-image/src/actions/world.js', () => ({
  releaseContextOf: (request) => ({ request, log, history: {} }),
  upgradeContextOf: (context) => ({ ...context, source: { fetched: chart } }),
  withFieldsNamed: (message) => message,
}));
const { execute } = await import('../../../../job-image/src/actions/execute.js');

test.each<[string, Failure, string, boolean | undefined]>([
  [
    'a template that goes by its values',
    new Failure('execution error at', 'RenderFailed'),
    '{{ fail "no" }}',
    undefined,
  ],
  ['one that asks for an API', new Failure('execution error at', 'RenderFailed'), '.Capabilities.APIVersions', true],
  ['one that looks an object up', new Failure('execution error at', 'RenderFailed'), '(lookup "v1"', true],
  ['one that cannot be parsed', new Failure('parse error at', 'RenderFailed'), '.Capabilities', undefined],
  ['invalid values', new Failure('no', 'InvalidValues'), '.Capabilities', undefined],
  ['an object in the way', new Failure('no', 'ObjectExists'), '', true],
])('whether the failure of %s may heal', async (_, error, template, mayHeal) => {
  const files = new Map([['charts/sub/templates/a.yaml', Buffer.from(template)]]);
  chart = { version: '1.0.0', files };
  cause = error;
  const outcome = await execute(aRequest('a1', { action: 'Plan' }), { signal: new AbortController().signal } as World);
  expect(outcome).toMatchObject({ kind: 'Failed', error: { reason: error.reason, mayHeal } });
});
