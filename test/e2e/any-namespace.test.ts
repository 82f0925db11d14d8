/** What tells a person that a HelmChart cannot run where it is, and what mends that. */
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { run } from '../support/command.js';
import { FIXTURE_REPO, inCheckout, NODE_ADDRESS } from '../support/environment.js';
import { helmChart } from '../support/helm-chart.js';
import { usePlugin } from '../support/plugin.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { configMap, holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';

const home = useNamespace('home');
const app = useNamespace('app');
const unwatched = useNamespace('unwatched');
useController(home, {
  watchNamespaces: [home.name, app.name],
  runner: { annotations: { 'example.test/identity': 'deployer' } },
  jobUser: 'Assigned',
});
const { plugin } = usePlugin(app);

async function findingsOn(name: string) {
  const { items } = JSON.parse((await plugin('doctor', '-o', 'json')).stdout);
  return items.filter(({ message }) => message.includes(name)).map(({ level, message }) => `${level}: ${message}`);
}

/** Returns what kubectl says on stderr. */
function applyIn({ name }, verb: 'apply' | 'create') {
  const input = JSON.stringify(helmChart('stray', { chart: 'echo', repo: FIXTURE_REPO, ignore: true }));
  const command = `kubectl ${verb === 'create' ? 'create --dry-run=server' : verb} --namespace=${name} --filename=-`;
  return run('sh', ['-c', `${command} 2>&1 >/dev/null`], { input });
}

/** That of a release which owns the CRDs and watches only `default`, bound to this file's namespaces. */
async function applyWarningPolicy() {
  const flags = ['--show-only=templates/unwatched-warning.yaml', '--kube-version=1.34.0', '--namespace=default'];
  const rendered = await run('helm', ['template', inCheckout('charts/helm-controller'), ...flags]);
  const [policy, binding] = parseAllDocuments(rendered).map((each) => each.toJS());
  const own = { key: 'kubernetes.io/metadata.name', operator: 'In', values: [home.name, unwatched.name] };
  binding.spec.matchResources = { namespaceSelector: { matchExpressions: [own] } };
  for (const object of [policy, binding]) await home.applyOwned(object);
}

test.concurrent('status and doctor name the command that lets Jobs run, which grants only the namespace', async () => {
  const command = `kubectl helmchart enable ${app.name}`;
  const chart = await app.applyChart('beside', holding(configMap('beside')));
  expect((await chart.reaches('JobBlocked')).message).toContain(command);
  expect(await findingsOn(`Jobs in ${app.name}`)).toEqual([
    expect.stringMatching(new RegExp(`^problem: .*${command}$`)),
  ]);

  expect(await plugin('enable', app.name)).toMatchObject({ code: 0, stderr: '' });
  expect(await plugin('wait', 'beside')).toMatchObject({ code: 0 });
  expect(await plugin('enable', app.name)).toMatchObject({ code: 0, stderr: '' });

  expect(await findingsOn(app.name)).toEqual([
    expect.stringMatching(/^ok: .* has a leader/),
    expect.stringMatching(/^ok: Jobs/),
  ]);
  const account = `--as=system:serviceaccount:${app.name}:helm-runner`;
  await expect(home.kubectl('get', 'secrets', account)).rejects.toThrow('forbidden');

  await app.applyChart('elsewhere', { targetNamespace: home.name, ignore: true });
  expect(await findingsOn(`Jobs in ${app.name}`)).toEqual([expect.stringMatching(/^problem: .* --cluster-admin$/)]);
});

test.concurrent('enable --dry-run needs no cluster, and prints what kubectl takes', async () => {
  const { stdout } = await plugin('enable', app.name, '--cluster-admin', '--dry-run', '--kubeconfig=none');
  expect(parseAllDocuments(stdout).map((each) => each.toJS())).toMatchObject([
    { kind: 'ServiceAccount', metadata: { name: 'helm-runner', namespace: app.name } },
    { kind: 'ClusterRoleBinding', roleRef: { name: 'cluster-admin' } },
  ]);
  await run('kubectl', ['apply', '--dry-run=server', '--filename=-'], { input: stdout });
});

test.concurrent('the API server and the plugin warn of a namespace that no controller watches', async () => {
  await applyWarningPolicy();
  await eventually(async () => expect(await applyIn(unwatched, 'create')).toContain('does not watch this namespace'));
  expect(await applyIn(home, 'create')).toBe('');
  await applyIn(unwatched, 'apply');

  const warning = `No controller watches the namespace ${unwatched.name}`;
  expect((await plugin('status', '-n', unwatched.name)).stderr).toContain(warning);
  expect((await plugin('wait', 'stray', '-n', unwatched.name, '--timeout=20s')).stderr).toContain(warning);
  expect(await plugin('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining(warning) });
});

test.concurrent(
  'a Job names no user if the platform assigns one, works as any, and finds a Service by its name',
  async () => {
    const port = Number(new URL(FIXTURE_REPO).port);
    await home.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'charts' }, spec: { ports: [{ port }] } });
    await home.apply({
      ...{ apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', addressType: 'IPv4' },
      metadata: { name: 'charts', labels: { 'kubernetes.io/service-name': 'charts' } },
      ...{ ports: [{ name: '', port }], endpoints: [{ addresses: [NODE_ADDRESS] }] },
    });
    const podSecurityContext = { runAsUser: 1_000_680_000 };
    const chart = await home.installChart('assigned', {
      repo: `http://charts.${home.name}.svc:${port}`,
      podSecurityContext,
    });

    const [job] = await chart.jobs();
    expect(Object.keys(job.spec.template.spec.securityContext).sort()).toEqual([
      'runAsNonRoot',
      'runAsUser',
      'seccompProfile',
    ]);
    expect((await home.get('serviceaccount', 'helm-runner')).metadata.annotations['example.test/identity']).toBe(
      'deployer',
    );
    const onOpenShift = ['template', inCheckout('charts/helm-controller'), '--api-versions=security.openshift.io/v1'];
    expect(await run('helm', onOpenShift)).toMatch(/name: JOB_USER\s+value: Assigned/);
  },
);
