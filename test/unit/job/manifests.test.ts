import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Spec } from '../../../src/api/spec/spec.js';
import { summarizeJob } from '../../../src/job/read/summaries.js';
import { aChart, anAttempt, REPO, SEEDED, someManifests } from '../builders.js';

function made(spec: Partial<Spec> = {}) {
  const { job, configMap } = someManifests(aChart(spec));
  const pod = job.spec!.template.spec!;
  const helm = pod.containers[0]!;
  return { job, configMap, pod, helm, env: Object.fromEntries(helm.env!.map(({ name, value }) => [name, value])) };
}

test.each([undefined, ''])('valuesContent %j gives no ConfigMap and no mount', (valuesContent) => {
  const { job, configMap, helm } = made({ valuesContent, set: { a: 1 } });
  expect(configMap).toBeUndefined();
  expect(summarizeJob(job).mounts).toEqual([]);
  expect(helm.volumeMounts?.map(({ mountPath }) => mountPath)).not.toContain('/config');
});

test('valuesContent is mounted unchanged from an immutable ConfigMap', () => {
  const valuesContent = '# $(HOME)\r\na:   0755\n';
  const { job, configMap, helm } = made({ valuesContent });
  expect(configMap).toMatchObject({ immutable: true, data: { 'values.yaml': valuesContent } });
  expect(summarizeJob(job).mounts).toEqual([configMap?.metadata?.name]);
  expect(helm.volumeMounts).toContainEqual(expect.objectContaining({ mountPath: '/config' }));
});

test('the Job and the ConfigMap are owned by the HelmChart', () => {
  const { job, configMap } = made({ valuesContent: 'a: 1' });
  const owned = { metadata: { namespace: 'apps', ownerReferences: [{ uid: 'uid-1', controller: true }] } };
  expect([job, configMap]).toMatchObject([owned, owned]);
});

test('the Job carries its attempt', () => expect(summarizeJob(made().job).attempt).toEqual(anAttempt(aChart())));

test('with the runner, the deadline has room for a hundred hooks more', () => {
  expect(made({ timeout: 100 }).job.spec.activeDeadlineSeconds).toBe(10_580);
});

test('Kubernetes never retries the Job, and its deadline outlasts every step of Helm', () => {
  const { job, pod } = made({ timeout: 100, jobImage: 'plain-helm' });
  expect(job.spec).toMatchObject({ backoffLimit: 0, activeDeadlineSeconds: 580 });
  expect(pod.restartPolicy).toBe('Never');
});

test('the pod meets PodSecurity restricted, with a read-only root', () => {
  const { pod, helm } = made();
  expect(pod.securityContext).toMatchObject({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  expect(helm.securityContext).toMatchObject({
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'] },
  });
});

test("the container keeps the image's entrypoint, and gets the documented variables", () => {
  const { helm, env } = made({ version: '1.2.3' });
  expect(helm.command).toBeUndefined();
  expect(env).toMatchObject({
    HOME: '/tmp',
    NAME: 'web',
    VERSION: '1.2.3',
    REPO,
    VALUES_HASH: expect.stringMatching(/^\w{32}$/),
  });
});

test('a dollar in a variable is escaped', () =>
  expect(made({ repo: `${REPO}/$(NAME)` }).env.REPO).toBe(`${REPO}/$$(NAME)`));

test("every argument survives the kubelet's expansion", () => {
  const expand = (text: string) => text.replace(/\$\$|\$\(NAME\)/g, (match) => (match === '$$' ? '$' : 'web'));
  const property = fc.property(fc.string({ unit: fc.constantFrom('$', '(NAME)', '&', 'a') }), (text) => {
    const spec = { setString: { a: text } };
    expect(made(spec).helm.args?.map(expand)).toContain(`--set-json=a="${text}"`);
  });
  fc.assert(property, SEEDED);
});
