import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { applyOnce, deployed } from '../support/access.js';
import { cleanUp } from '../support/cleanup.js';
import { Controller } from '../support/controller.js';
import { IMAGES, inCheckout } from '../support/environment.js';
import { doMainJob } from '../support/main-job.js';
import { auditOf, controllerUser, rightsIn, rightsOf } from '../support/permissions.js';
import { expectUntouched, revisionsOf } from '../support/releases.js';
import { useNamespace } from '../support/sandbox.js';
import { together, valuesConfigMap, valuesSecret } from '../support/values-objects.js';
import { holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { saysMeanwhile, workload } from '../support/workloads.js';

const home = useNamespace('roles', { 'pod-security.kubernetes.io/enforce': 'restricted' });
const granted = useNamespace('granted');
const foreign = useNamespace('foreign');
const controller = new Controller(home, {});
const RBAC = 'rbac.authorization.k8s.io';

beforeAll(async () => {
  await home.kubectl('apply', `--filename=${inCheckout('examples/namespaced/installer.yaml')}`);
  const chart = inCheckout('charts/helm-controller');
  await home.helm('install', 'helm-controller', chart, '--kube-as-user=installer', '--set=rbac.namespaced=true');
  await controller.pod();
});
cleanUp(() => controller.uninstall());

describe('installed by a user with rights in one restricted namespace', () => {
  test('the release holds nothing cluster-scoped', async () => {
    const objects = parseAllDocuments(await home.helm('get', 'manifest', 'helm-controller')).map((each) => each.toJS());

    expect(new Set(objects.map(({ kind, metadata }) => `${kind} in ${metadata.namespace}`))).toEqual(
      new Set(['ServiceAccount', 'Role', 'RoleBinding', 'Deployment'].map((kind) => `${kind} in ${home.name}`)),
    );
  });

  test('the controller does the main job, and its log has no Forbidden', async () => {
    await doMainJob(home, 'hello');

    expect(await controller.logs()).not.toMatch(/forbidden/i);
  });
});

// Only now, since the controller logs these failures.
describe("with the runner's rights in that namespace", () => {
  test.concurrent('a chart that holds a ClusterRole fails, and status names the account and the right', async () => {
    const role = { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: home.name } };
    const chart = await applyOnce(home, 'clusterwide', holding(role));

    expect((await chart.reaches('Forbidden')).message).toMatch(/helm-runner" cannot \w+ resource "clusterroles"/);
    await expect(home.get('clusterrole', home.name)).rejects.toThrow('NotFound');
  });

  test.concurrent('a chart for another namespace fails, and status names the account and the namespace', async () => {
    const chart = await applyOnce(home, 'trespasser', { targetNamespace: foreign.name });

    const { message } = await chart.reaches('Forbidden');
    expect(message).toMatch(new RegExp(`helm-runner" cannot .* in the namespace "${foreign.name}"`));
    expect(await revisionsOf(foreign, 'trespasser')).toEqual([]);
  });

  test.concurrent('an account that cannot create namespaces installs into one where it has rights', async () => {
    const runner = `--serviceaccount=${home.name}:helm-runner`;
    await granted.kubectl('create', 'rolebinding', 'guest', '--clusterrole=edit', runner);

    await deployed(await applyOnce(home, 'guest', { targetNamespace: granted.name }));
    await expectUntouched(granted, 'guest');
  });
});

describe('after that work', () => {
  test('the controller has used each right in its Roles, and has been denied none', async () => {
    await Promise.all([provokeRareRequests(), endAWait()]);
    const roles = await home.list('roles', '--selector=app.kubernetes.io/name=helm-controller');
    const rights = rightsIn(roles.flatMap(({ rules }) => rules));
    expect(rights).toContain('create batch/jobs');

    await eventually(async () => {
      const { used, denied } = await auditOf(controllerUser(home));
      expect({ unused: rights.filter((right) => !used.has(right)), denied }).toEqual({ unused: [], denied: [] });
    });
  });

  test('the controller has no right on any RBAC object, and no wildcard', async () => {
    const rights = await rightsOf(controllerUser(home), home);

    expect(rights).toContain('create batch/jobs');
    expect(rights.filter((right) => right.includes(RBAC) || right.includes('*'))).toEqual([]);
  });
});

async function endAWait() {
  const chart = await applyOnce(home, 'waiting', holding(workload('Deployment', 'waiting')));
  // The namespace refuses the pod.
  await saysMeanwhile(chart, /violates PodSecurity/);
  await chart.delete();
}

/** A Job that cannot start, with values from a template, a Secret and a ConfigMap, is replaced by one whose name is taken. */
async function provokeRareRequests() {
  await home.apply(together(valuesSecret('rare', 'a: 1'), valuesConfigMap('rare', 'b: 1')));
  const valuesFrom = ['Secret', 'ConfigMap'].map((kind) => ({ kind, name: 'rare' }));
  const chart = await applyOnce(home, 'rare', { serviceAccountName: 'absent', valuesTemplate: { c: '1' }, valuesFrom });
  const { jobName } = await chart.reaches('JobBlocked');

  const pod = { restartPolicy: 'Never', containers: [{ name: 'main', image: IMAGES.pause }] };
  await home.apply({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: jobName.replace(/1$/, '2') },
    spec: { suspend: true, template: { spec: pod } },
  });
  await chart.apply({ valuesTemplate: undefined, valuesFrom: undefined });
}
