/** Secrets that are planted in values, rotated and removed, and that no kind of Job may show when it fails. */
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applySecret } from '../support/access.js';
import { after, annotate, CHECKED, checkOnce, edit, rests, rollBack } from '../support/attempts.js';
import { basic, packageEcho, serveCharts } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { CHART_LABEL, condition, RUN_ANNOTATION } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { newPassword } from '../support/leaks.js';
import { inline } from '../support/own-chart.js';
import { planOf } from '../support/plans.js';
import { recordOf } from '../support/record.js';
import { startDeleting } from '../support/releases.js';
import { listen } from '../support/server.js';
import { valuesSecret } from '../support/values-objects.js';
import { eventually } from '../support/wait.js';
import { workload } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('secrecy', {
  notificationDelay: 1,
  notifications: [{ name: 'chat', format: 'slack', secretName: 'chat' }],
});

const notifications: string[] = [];
beforeAll(async () => {
  const server = createServer(async (request, response) =>
    response.end(String(notifications.push(await text(request)))),
  );
  await applySecret(namespace, 'chat', { url: `http://${await listen(server)}` });
});

/** All that someone can see who may not read Secrets. A Job's log is kept here after the Job has gone. */
async function visible({ name }) {
  const logs = controller.node.runs
    .filter(({ pod }) => pod.metadata.labels[CHART_LABEL] === name)
    .map(({ log }) => log);
  const objects = await namespace.list('jobs,pods,configmaps', `--selector=${CHART_LABEL}=${name}`);
  const others = [await namespace.list('helmcharts,events'), await controller.logs(), notifications];
  return JSON.stringify([logs, objects, others]);
}

/** How a password is written in the value `secret`, and how the chart gets at it. */
const SHAPES = {
  plain: [(password) => password, '.Values.secret'],
  'a URL': [(password) => `db://app:${password}@db/main`, '(urlParse .Values.secret).userinfo'],
  'a template': [(password) => `{{ .Release.Name }}/${password}`, '(tpl .Values.secret .)'],
  YAML: [(password) => `db:\n    password:   '${password}'\n`, '(fromYaml .Values.secret | toYaml)'],
  JSON: [(password) => JSON.stringify({ db: { word: password } }), '(fromJson .Values.secret).db.word'],
  base64: [(password) => btoa(password), '(b64dec .Values.secret)'],
} as const;

/** The API server quotes a label that it refuses. The hooks are refused whenever they run. */
const chartOf = (expression: string) => {
  const refused = (name: string, hook = '') =>
    `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-${name}, ${hook} labels: {a: {{ print $it "!" | quote }} }}}`;
  const template = `{{ $it := "none" }}{{ if .Values.secret }}{{ $it = ${expression} }}{{ end }}
{{ if eq .Values.fail "render" }}{{ fail (print "cannot use " $it) }}{{ end }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {url: {{ print "https://h/?p=" $it | quote }} }}
---
${refused('hook', 'annotations: {helm.sh/hook: "pre-rollback,pre-delete,test"},')}
---
{{ if eq .Values.fail "apply" }}${refused('object')}{{ end }}`;
  return inline({ 'values.yaml': { fail: '' }, 'templates/all.yaml': template });
};

const password = fc.oneof(fc.stringMatching(/^[a-z]{12}$/), fc.stringMatching(/^[A-Za-z]{6}[0-9][A-Za-z0-9_.-]{9}$/));
const cases = fc.record({
  passwords: fc.uniqueArray(password, { minLength: 2, maxLength: 2 }),
  removal: fc.constantFrom('emptied', 'renamed', 'unreferenced'),
  failure: fc.constantFrom('render', 'apply'),
  jobImage: fc.constantFrom(...BOTH_HELMS.map(([, image]) => image)),
});
const samples = fc.sample(cases, { seed: 26, numRuns: Object.keys(SHAPES).length, unbiased: true });

test.concurrent.each(Object.keys(SHAPES).map((shape, index) => [shape, index] as const))(
  'a password in %s is in no output of any Job that fails, after it is rotated and removed too',
  async (shape, index) => {
    const [{ passwords, removal, failure, jobImage }, [written, expression]] = [samples[index], SHAPES[shape]];
    const name = `planted-${index}`;
    const put = (values: object) => namespace.apply(valuesSecret(name, JSON.stringify(values)));
    await put({ secret: written(passwords[0]) });
    const spec = { ...(await chartOf(expression)), ...CHECKED, driftPolicy: 'Detect', backOffLimit: 0, jobImage };
    const chart = await namespace.installChart(name, { ...spec, valuesSecrets: [{ name }] });
    let seen = '';
    const expectEnd = async (status: Promise<{ reason: string }>, reason: string) => {
      expect((await status).reason).toBe(reason);
      seen += await visible(chart);
    };

    await namespace.patch(`configmap/${name}`, { data: { url: 'edited' } });
    await expectEnd(checkOnce(chart), 'Deployed');
    await expectEnd(edit(chart, { set: { fail: failure } }), failure === 'render' ? 'RenderFailed' : 'HelmFailed');
    await expectEnd(edit(chart, { set: { fail: 'never' }, approval: 'Manual', test: true }), 'AwaitingApproval');
    await expectEnd(
      after(chart, () => put({ secret: written(passwords[1]) })),
      'AwaitingApproval',
    );
    await expectEnd(edit(chart, { approval: undefined }), 'TestFailed');
    await chart.apply({ approval: 'Manual', ...(removal === 'unreferenced' && { valuesSecrets: undefined }) });
    await put(removal === 'emptied' ? { secret: '' } : { other: 'another-value' });
    await eventually(async () => expect((await planOf(chart)).log).toMatch(/^\+.*p=none/m));
    seen += await visible(chart);
    await expectEnd(rollBack(chart, 1), 'HookFailed');
    await startDeleting(chart);
    await chart.until('fail to uninstall', ({ history: [last] }) => last.action === 'Uninstall');
    seen += await visible(chart);

    expect(seen).toContain('[redacted]');
    for (const each of passwords) expect(seen).not.toContain(each.slice(1, -1));
    expect(notifications.join()).toContain(`${name} has failed`);
    await chart.apply({ deletionPolicy: 'Orphan' });
  },
);

test.concurrent("the old value in a bare Pod's env is in no output, after a rollback too", async () => {
  const [first, second] = [newPassword(), newPassword()];
  const container = { name: 'main', image: IMAGES.pause, env: [{ name: 'P', value: '{{ .Values.secret }}' }] };
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'bare' },
    spec: { terminationGracePeriodSeconds: 0, containers: [container] },
  };
  // With a hook that may clear the way, the upgrade is tried, and the API server prints the difference.
  const annotations = { 'helm.sh/hook': 'pre-upgrade' };
  const hook = { ...pod, metadata: { name: 'bare-hook', annotations } };
  hook.spec = {
    ...pod.spec,
    restartPolicy: 'Never',
    containers: [{ name: 'main', image: IMAGES.job, command: ['node', '-v'] }],
  } as never;
  await namespace.apply(valuesSecret('bare', `secret: p${first}`));
  const files = await inline({ 'templates/pod.yaml': pod, 'templates/hook.yaml': hook });
  const chart = await namespace.installChart('bare', {
    ...files,
    valuesSecrets: [{ name: 'bare' }],
    failurePolicy: 'rollback',
  });

  const { message } = await after(chart, () => namespace.apply(valuesSecret('bare', `secret: p${second}`)));

  expect(message).toMatch(/\[redacted\].*Rolled back to revision 1/s);
  await eventually(async () => expect(notifications.join()).toContain('bare has failed'));
  for (const each of [first, second]) expect(await visible(chart)).not.toContain(each);
});

test.concurrent('a password that the chart generates is not in its notes, and its user is', async () => {
  const secret = `{{ $_ := set .Values "generated" (randAlpha 20) }}
{apiVersion: v1, kind: Secret, metadata: {name: generated}, stringData: {username: deploy, password: {{ .Values.generated }} }}`;
  const files = {
    'templates/secret.yaml': secret,
    'templates/NOTES.txt': 'Log in as deploy with {{ .Values.generated }}.',
  };
  const chart = await namespace.applyChart('generated', await inline(files));

  const log = await namespace.jobLog((await chart.ready()).jobName);

  expect(log).toContain('Log in as deploy with [redacted].');
});

test.concurrent("a login's user is no secret", async () => {
  const login = { username: 'deploy', password: newPassword() };
  const { url } = await serveCharts(await packageEcho('1.0.0'), { authorization: basic(login) });
  const chart = await namespace.applyChart('user', {
    repo: url,
    authSecret: await applySecret(namespace, 'user', login),
  });

  expect(await namespace.jobLog((await chart.ready()).jobName)).toContain('STATUS: deployed');
});

test.concurrent('a workload that is named after a secret is masked in the plan and in Healthy', async () => {
  const secret = `s${newPassword().slice(0, 15)}`;
  await namespace.apply(valuesSecret('named', `secret: ${secret}`));
  const files = await inline({
    'templates/a.yaml': workload('Deployment', '{{ .Values.secret }}', { spec: { replicas: 0 } }),
  });
  const chart = await namespace.applyChart('named', {
    ...files,
    valuesSecrets: [{ name: 'named' }],
    approval: 'Manual',
  });
  expect((await planOf(chart)).changes).toEqual([{ action: 'Add', object: 'Deployment [redacted]' }]);
  await edit(chart, { approval: undefined });

  await namespace.patch(`deployment/${secret}`, {
    spec: { replicas: 1, progressDeadlineSeconds: 1, template: { spec: { nodeSelector: { no: 'node' } } } },
  });

  const status = await chart.until('be unhealthy', (each) => condition(each, 'Healthy')?.status === 'False');
  expect(condition(status, 'Healthy').message).toContain(`Deployment ${namespace.name}/[redacted]`);
  expect(JSON.stringify(status)).not.toContain(secret);
});

test.concurrent("only Helm's record has a digest that a guess can be tested against", async () => {
  const secret = valuesSecret('digest', 'password: hunter2');
  await namespace.apply(secret);
  const chart = await namespace.installChart('digest', { valuesSecrets: [{ name: 'digest' }] });
  const { labels } = (await namespace.get('secret', 'sh.helm.release.v1.digest.v1')).metadata;
  const { release } = recordOf(await rests(chart));
  expect(labels['helm.kubedex.com/digest']).toMatch(/^[0-9a-f]{32}$/);
  expect(await visible(chart)).not.toContain(labels['helm.kubedex.com/digest']);

  // The salt is the Secret's UID, and a new one is no cause for a Job.
  await namespace.kubectl('delete', 'secret/digest');
  await chart.reaches('ReferenceMissing');
  await namespace.apply(secret);
  expect(recordOf(await chart.ready()).release.digest).toMatch(new RegExp(`^(?!${release.digest})[0-9a-f]{32}$`));
  expect(await chart.jobs()).toHaveLength(1);

  await annotate(chart, RUN_ANNOTATION, 'again');
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
});

test.concurrent(
  'broken YAML in one of two Secrets is named by its Secret and key, also where only Helm finds it',
  async () => {
    await namespace.apply(valuesSecret('sound', 'a: 1'));
    const valuesSecrets = [{ name: 'sound' }, { name: 'broken' }];
    for (const [name, content] of Object.entries({ unclosed: 'a: [b', infinite: 'a: .inf' })) {
      await namespace.apply(valuesSecret('broken', content));
      const chart = await namespace.applyChart(name, { valuesSecrets });
      expect((await chart.reaches('InvalidValues')).message).toContain(
        'spec.valuesSecrets[1] (Secret broken, values.yaml)',
      );
    }
  },
);
