import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { fromPod, samplesIn, total } from '../support/metrics.js';
import { useSandbox } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { eventually } from '../support/wait.js';

const on = { enabled: true };
const { namespace, controller } = useSandbox('monitoring', {
  metrics: { service: on, dashboard: on },
  notifications: { receivers: [{ name: 'nobody', format: 'slack', secretName: 'none', selector: 'never' }] },
  podDisruptionBudget: on,
  networkPolicy: { ...on, metricsFrom: [{ ipBlock: { cidr: '10.244.0.0/22' } }] },
});

/** The chart's objects, by kind. The cluster has no Prometheus Operator to give them to. */
async function render(values: object) {
  const args = ['template', 'helm-controller', inCheckout('charts/helm-controller'), '--namespace=ops', '--values=-'];
  const text = await run('helm', args, { input: JSON.stringify({ crds: { install: false }, ...values }) });
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}

async function promtool(rules: object, ...args: string[]) {
  const cwd = scratchDirectory();
  await writeFile(join(cwd, 'alerts.yaml'), JSON.stringify(rules));
  await copyFile(inCheckout('test/fixtures/prometheus/alerts.test.yaml'), join(cwd, 'alerts.test.yaml'));
  return run('promtool', args, { cwd });
}

let rendered: Awaited<ReturnType<typeof render>>;
let panelQueries: string[];

beforeAll(async () => {
  rendered = await render({
    metrics: { serviceMonitor: on, prometheusRule: { ...on, labels: { release: 'prometheus' } } },
    networkPolicy: on,
  });
  const { data } = await namespace.get('configmap', 'helm-controller-dashboard');
  panelQueries = JSON.parse(data['helm-controller.json']).panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '5m')),
  );
});

describe('after a success, a failure and an ignored chart', () => {
  let text: string;
  let jobs: Record<string, string>;

  beforeAll(async () => {
    const [good, bad, off] = await Promise.all([
      namespace.applyChart('good'),
      namespace.applyChart('bad', { chart: 'no-such-chart', backOffLimit: 0 }),
      namespace.applyChart('off', { ignore: true }),
    ]);
    const failed = await bad.until('fail', ({ status }) => status === 'Failed');
    jobs = { good: (await good.ready()).jobName, bad: failed.jobName };
    await off.reaches('Ignored');
    const pod = await controller.pod();
    // A Job is counted just after its result is written.
    await eventually(async () => {
      text = await (await fromPod(pod, '/metrics')).text();
      expect(total(text, 'jobs_total')).toBe(2);
    });
  });

  test.each([
    ['chart_ready', { chart: 'good', chart_namespace: namespace.name }, 1],
    ['chart_ready', { chart: 'bad' }, 0],
    ['chart_stalled', { chart: 'bad' }, 1],
    ['chart_stalled', { chart: 'good' }, undefined],
    ['chart_healthy', { chart: 'good' }, 1],
    ['chart_ignored', { chart: 'off' }, 1],
    ['jobs_total', { action: 'Apply', result: 'Succeeded' }, 1],
    ['jobs_total', { action: 'Apply', result: 'ChartNotFound' }, 1],
    ['job_duration_seconds_count', { action: 'Apply' }, 2],
    ['jobs_running', {}, 0],
    ['api_requests_total', { method: 'POST', resource: 'jobs', code: '201' }, 2],
    ['watch_up', { source: `/apis/batch/v1/namespaces/${namespace.name}/jobs` }, 1],
    ['reconcile_errors_total', {}, 0],
    ['leader', {}, 1],
  ])('%s%j is %s', (name, labels, value) => expect(total(text, name, labels)).toBe(value));

  test('the alerts and the dashboard use only metrics and labels that the controller exposes', () => {
    const [samples, declared] = [samplesIn(text), text.match(/(?<=^# TYPE )\w+/gm)];
    const alerts = rendered.PrometheusRule.spec.groups.flatMap(({ rules }) => rules.map(({ expr }) => expr));
    for (const query of [...alerts, ...panelQueries]) {
      const names = query.match(/\b(helm_controller|process)_\w+|\w+(?=\{)/g);
      expect([...declared, ...samples.map(({ name }) => name)]).toEqual(expect.arrayContaining(names));

      // Those of a chart all have the same labels, and most have a sample only while something is wrong.
      const sampled = names.map((name) => name.replace(/_chart_.*/, '_chart_ready'));
      const own = samples.filter(({ name }) => sampled.includes(name)).flatMap(({ labels }) => Object.keys(labels));
      const used = [...query.matchAll(/\b(?:by|on) \((.*?)\)/g)].flatMap(([, list]) => list.split(', '));
      expect([...own, 'job', 'namespace']).toEqual(expect.arrayContaining(used));
    }
  });

  test('the manual lists every metric, and no other', async () => {
    const manual = await readFile(inCheckout('docs/operations.md'), 'utf8');
    const listed = manual.match(/(?<=^\| `)[a-z_]+(?=` +\| (Gauge|Counter|Histogram))/gm);
    expect(listed.sort()).toEqual(text.match(/(?<=^# TYPE helm_controller_)\w+/gm).sort());
  });

  test("each log line about a chart's Job names both", async () => {
    const lines = (await controller.logs()).trim().split('\n');
    const about = (name: string) =>
      lines.map((line) => JSON.parse(line)).filter(({ chart }) => chart === `${namespace.name}/${name}`);

    expect(about('good')).toMatchObject([
      { level: 'info', job: jobs.good },
      { level: 'info', job: jobs.good, reason: 'Deployed' },
    ]);
    expect(about('bad')).toMatchObject([
      { level: 'info', job: jobs.bad },
      { level: 'warn', job: jobs.bad, reason: 'ChartNotFound' },
    ]);
  });
});

test('the alerts are valid, and fire only when they should', async () => {
  const { spec, metadata } = rendered.PrometheusRule;
  expect(metadata.labels).toMatchObject({ release: 'prometheus' });
  expect(await promtool(spec, 'check', 'rules', 'alerts.yaml')).toContain('SUCCESS: 12 rules');
  expect(await promtool(spec, 'test', 'rules', 'alerts.test.yaml')).toContain('SUCCESS');
});

test("the dashboard's queries are valid PromQL", async () => {
  const rules = panelQueries.map((expr, index) => ({ record: `query_${index}`, expr }));
  const output = await promtool({ groups: [{ name: 'dashboard', rules }] }, 'check', 'rules', 'alerts.yaml');
  expect(output).toMatch(/SUCCESS: [1-9]\d* rules/);
});

test('the ServiceMonitor selects the Service, and names its port', () => {
  const { Service, ServiceMonitor } = rendered;
  expect(Service.metadata.labels).toMatchObject(ServiceMonitor.spec.selector.matchLabels);
  expect(ServiceMonitor.spec.endpoints).toMatchObject([{ port: Service.spec.ports[0].name }]);
});

test("the Service, the budget and the policy each select the controller's pod", async () => {
  const pod = await controller.pod();
  await eventually(async () => {
    expect(await namespace.list('endpointslices')).toMatchObject([
      { endpoints: [{ addresses: [pod.status.podIP] }], ports: [{ port: 8080 }] },
    ]);
    const budget = await namespace.get('poddisruptionbudget', 'helm-controller');
    expect(budget.status).toMatchObject({ expectedPods: 1, disruptionsAllowed: 1 });
  });
  const { spec } = await namespace.get('networkpolicy', 'helm-controller');
  expect(pod.metadata.labels).toMatchObject(spec.podSelector.matchLabels);
  expect(spec.ingress).toMatchObject([{ from: [{ ipBlock: {} }], ports: [{ port: 'http' }] }]);
});

test('a NetworkPolicy that names no scraper lets nobody in', () => {
  const { policyTypes, ingress, egress } = rendered.NetworkPolicy.spec;
  expect({ policyTypes, ingress, egress }).toEqual({
    policyTypes: ['Ingress', 'Egress'],
    egress: [{ ports: [{ port: 443 }, { port: 6443 }] }],
  });
});

test('none of these objects is created by default', async () => {
  const optional = /^(Service|ServiceMonitor|PrometheusRule|ConfigMap|PodDisruptionBudget|NetworkPolicy)$/;
  expect(Object.keys(await render({})).filter((kind) => optional.test(kind))).toEqual([]);
});
