import { expect, test } from '@jest/globals';
import { isStoredAs } from '../../../../job-image/src/chart/stored.js';
import { Log } from '../../../../job-image/src/io/log.js';
import { withKeptValues } from '../../../../job-image/src/objects/kept-fields.js';
import { bytesIn } from '../../../../job-image/src/rollout/expansion.js';
import { stuckPods } from '../../../../job-image/src/rollout/stuck-pods.js';
import { isAwaited, judgeFor } from '../../../../job-image/src/rollout/subjects.js';

const WIDGET = { apiVersion: 'example.test/v1', kind: 'Widget', metadata: { generation: 2 } };
const rule = (more = {}) => ({
  healthCheckExprs: [{ apiVersion: 'example.test/v2', kind: 'Widget', current: 'true', ...more }],
});

test.each<[string, object, object, boolean]>([
  ['a ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap' }, {}, false],
  ['a Job', { apiVersion: 'batch/v1', kind: 'Job' }, {}, true],
  ['a Job with waitForJobs: false', { apiVersion: 'batch/v1', kind: 'Job' }, { waitForJobs: false }, false],
  ['a custom resource', WIDGET, {}, true],
  ['one under the legacy wait', WIDGET, { waitStrategy: 'legacy' }, false],
  ['one that has a rule there', WIDGET, { waitStrategy: 'legacy', ...rule() }, true],
  ['one whose group has a rule there', WIDGET, { waitStrategy: 'legacy', ...rule({ kind: undefined }) }, true],
])('whether the rollout waits for %s', (_, object, options, expected) =>
  expect(isAwaited(object, options)).toBe(expected),
);

const READY = "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')";
const status = {
  size: 2,
  share: 0.5,
  text: `${'a'.repeat(50)}!`,
  list: Array(2000).fill(1),
  conditions: [{ type: 'Ready', status: 'True' }],
};

test.each<[string, object, RegExp | undefined, boolean?]>([
  ["Flux's usual rule", { current: READY }, undefined],
  ['integers and doubles', { current: 'status.size + 1 == 3 && status.share < 1.0 && has(self.status)' }, undefined],
  ['inProgress, before the others', { inProgress: 'true', failed: 'true' }, /inProgress is true/],
  ['failed, before current', { failed: 'true' }, /failed is true/, true],
  ['a field that is not there yet', { current: 'status.phase == "Up"' }, /cannot be evaluated/],
  [
    'loops that would take hours',
    { current: 'status.list.all(a, status.list.all(b, status.list.all(c, a == c)))' },
    /more than a second/,
    true,
  ],
  ['a pattern that would', { current: 'status.text.matches("^(a+)+$")' }, /more than a second/, true],
])('a health rule with %s', async (_, expressions, lack, hasFailed = undefined) => {
  const health = (await judgeFor(rule(expressions)))({ ...WIDGET, status });
  expect([health.lack, health.hasFailed]).toEqual([lack && expect.stringMatching(lack), hasFailed]);
});

const BLOCKED = { containerStatuses: [{ state: { waiting: { reason: 'ImagePullBackOff' } } }] };

test.each<[string, string, object, boolean, object?, boolean?]>([
  ['of a template that was given up', 'bad', {}, true],
  ['of that template, but ready', 'bad', { conditions: [{ type: 'Ready', status: 'True' }] }, false],
  ['of the new template', 'new', BLOCKED, false],
  ['of the old template, and only starting', 'old', {}, false],
  ['of the old template, and in trouble', 'old', BLOCKED, true],
  ['of an old template that has never worked', 'old', {}, true, {}, false],
  ['below the partition', 'bad', BLOCKED, false, { updateStrategy: { rollingUpdate: { partition: 2 } } }],
  ['under OnDelete', 'bad', BLOCKED, false, { updateStrategy: { type: 'OnDelete' } }],
  ['that is being scaled away', 'bad', BLOCKED, false, { replicas: 1 }],
])(
  "whether a StatefulSet's unready pod %s is replaced",
  (_, revision, status, expected, spec = {}, isProven = true) => {
    const set = {
      kind: 'StatefulSet',
      metadata: { name: 'db', uid: 'db' },
      spec: { replicas: 2, ...spec },
      status: { currentRevision: 'old', updateRevision: 'new' },
    };
    const pod = {
      metadata: { name: 'db-1', labels: { 'controller-revision-hash': revision }, ownerReferences: [{ uid: 'db' }] },
      status,
    };
    expect(stuckPods(set, [pod], isProven).length > 0).toBe(expected);
  },
);

test('quantities are compared by their size', () => {
  expect(['1000', '1k', '1Ki', '1.5G', '1e9', '1E', '500m'].map(bytesIn)).toEqual([
    1000, 1000, 1024, 1.5e9, 1e9, 1e18, 0.5,
  ]);
});

test("a live value goes to the list's item of the same name, wherever a patch has that", () => {
  const live = { apiVersion: 'x/v1', kind: 'X', webhooks: [{ name: 'a' }, { name: 'b', config: { ca: 'issued' } }] };
  const patch = { webhooks: [{ name: 'b', config: { ca: '', url: 'new' } }] };
  expect(withKeptValues(patch, live, ['/webhooks/1/config/ca'])).toEqual({
    webhooks: [{ name: 'b', config: { ca: 'issued', url: 'new' } }],
  });
});

test.each<[string, object, boolean]>([
  ['the same files', {}, true],
  ['another template', { 'templates/a.yaml': 'b' }, false],
  ['one more file', { 'files/more': '' }, false],
  ['another default', { 'values.yaml': 'size: 2\ndb: {user: a}' }, false],
  ['a default less', { 'values.yaml': 'db: {user: a}' }, false],
  ['another default for a subchart', { 'values.yaml': 'size: 1\ndb: {user: b}' }, false],
  ['another appVersion', { 'Chart.yaml': 'appVersion: two' }, false],
])('whether an archive with %s is the stored chart', (_, changes, expected) => {
  const files = {
    'Chart.yaml': 'appVersion: one',
    'values.yaml': 'size: 1\ndb: {user: a}',
    'templates/a.yaml': 'a',
    ...changes,
  };
  const stored = {
    metadata: { appVersion: 'one', dependencies: [{ name: 'db' }] },
    templates: [{ name: 'templates/a.yaml', data: btoa('a') }],
    values: { size: 1, db: { user: 'a', port: 1 } },
  };
  expect(isStoredAs(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), stored)).toBe(
    expected,
  );
});

test("what pods say is bounded, and is cut only after the release's secrets are out of it", async () => {
  const lines: string[] = [];
  const log = new Log({ log: (line) => lines.push(line), error: () => undefined });
  log.pods.beforeQuoting(() => Promise.resolve(log.hideWhole(['generated-by-the-chart'])));
  await log.pods.prepare();

  for (let count = 0; count < 3000; count++)
    log.pods.print('pod | ', `${'x'.repeat(490)}generated-by-the-chart\nand more`);

  expect([lines.length, lines[0]]).toEqual([2001, `pod | ${'x'.repeat(490)}[redacted] [...]`]);
});
