/** The rights to watch workloads that the controller's chart gives. */
import { expect, test } from '@jest/globals';
import { condition } from '../support/helm-chart.js';
import { deployment, holding } from '../support/verbatim.js';
import { useNamespace, useSandbox } from '../support/sandbox.js';

const elsewhere = useNamespace('elsewhere');
const unwatched = useNamespace('unwatched');
const { namespace, controller } = useSandbox('health', { workloads: { namespaces: [elsewhere.name] } });

const reaches = async (chart, type: string, reason: string) =>
  condition(
    await chart.until(`have ${type} for ${reason}`, (status) => condition(status, type)?.reason === reason),
    type,
  );

test.concurrent('a release in another namespace is watched only where the admin has allowed it', async () => {
  const [seen, unseen] = await Promise.all(
    [elsewhere, unwatched].map(({ name }, at) =>
      namespace.installChart(`far-${at}`, { ...holding(deployment('far')), targetNamespace: name }),
    ),
  );
  await reaches(seen, 'Healthy', 'WorkloadsAvailable');
  expect(await reaches(unseen, 'Healthy', 'NotWatched')).toMatchObject({
    status: 'Unknown',
    message: expect.stringContaining('list and watch deployments.apps'),
  });
});

test('with the Role of an earlier release, Healthy names the right, and all else works', async () => {
  const { rules } = await namespace.get('role', 'helm-controller');
  await namespace.patch('role/helm-controller', {
    rules: rules.filter(({ apiGroups }) => !apiGroups.includes('apps')),
  });
  await namespace.kubectl('delete', 'pod', (await controller.pod()).metadata.name);

  const chart = await namespace.installChart('blind', holding(deployment('blind')));
  expect((await reaches(chart, 'Healthy', 'NotWatched')).message).toContain(
    'lacks the right to list and watch deployments.apps',
  );
  expect(await controller.logs()).not.toContain('watch failed');
  await namespace.patch('role/helm-controller', { rules });
  await reaches(chart, 'Healthy', 'WorkloadsAvailable');
});
