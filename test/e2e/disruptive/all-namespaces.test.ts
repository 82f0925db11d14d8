import { expect, test } from '@jest/globals';
import { controllerUser, rightsOf } from '../../support/permissions.js';
import { useController, useNamespace } from '../../support/sandbox.js';

// Disruptive because this controller would also act on every other test's charts.
const home = useNamespace('everywhere');
const tenant = useNamespace('tenant');
const controller = useController(home, { watchAllNamespaces: true, runner: { namespaces: [tenant.name] } });

test('with watchAllNamespaces, a chart in another namespace is installed and uninstalled', async () => {
  const chart = await tenant.installChart('distant');
  expect(await chart.revisions()).toEqual(['deployed']);

  await chart.delete();
  await expect(chart.revisions()).rejects.toThrow('release: not found');
  expect(await controller.logs()).not.toMatch(/forbidden/i);
});

test('a namespace that the admin did not name has no runner, and the controller could not bind one', async () => {
  const chart = await home.applyChart('hopeful');

  expect((await chart.reaches('JobBlocked')).message).toContain('serviceaccount "helm-runner" not found');
  const rights = await rightsOf(controllerUser(home), tenant);
  expect(rights).toContain('create batch/jobs');
  expect(rights.filter((right) => /rbac|serviceaccounts|\*/.test(right))).toEqual([]);
});
