import { expect, test } from '@jest/globals';
import { imageChangesIn } from '../../../../job-image/src/plan/images.js';

const running = (...images: string[]) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { template: { spec: { containers: images.map((image) => ({ image })) } } },
});
const change = (before: object, after: object) => ({ action: 'Change', before, after });
const digest = `sha256:${'ab'.repeat(32)}`;

test.each([
  ['a tag', [change(running('app:1', 'proxy:1'), running('app:2', 'proxy:1'))], [{ name: 'app', from: '1', to: '2' }]],
  [
    'a port',
    [change(running('host:5000/app'), running('host:5000/app:2'))],
    [{ name: 'host:5000/app', from: 'latest', to: '2' }],
  ],
  [
    'a digest',
    [change(running('app:1'), running(`app:1@${digest}`))],
    [{ name: 'app', from: '1', to: '1@sha256:abababababab' }],
  ],
  [
    'another registry',
    [change(running('a/app:1'), running('b/app:1'))],
    [
      { name: 'a/app', from: '1' },
      { name: 'b/app', to: '1' },
    ],
  ],
  [
    'a renamed workload',
    [
      { action: 'Remove', before: running('app:1') },
      { action: 'Add', after: running('app:1') },
    ],
    [],
  ],
  ['an adopted workload', [{ action: 'Change', after: running('app:1') }], []],
  ['a ConfigMap', [{ action: 'Add', after: { apiVersion: 'v1', kind: 'ConfigMap', data: { image: 'a:1' } } }], []],
  ['a secret tag', [change(running('app:1'), running('app:hunter2'))], [{ name: 'app', from: '1', to: '[redacted]' }]],
])('the images of %s', (_, differences, expected) =>
  expect(imageChangesIn(differences as never, (text) => text.replace('hunter2', '[redacted]'))).toEqual(expected),
);
