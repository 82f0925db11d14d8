/** What people do on the page, in Chromium. Each test also checks the accessibility of the screens that it reaches. */
import { beforeAll, expect, test } from '@jest/globals';
import { checkOnce, edit } from '../support/attempts.js';
import { kubectl } from '../support/command.js';
import { expectGone, having, secret } from '../support/data.js';
import { ownRepository } from '../support/own-repository.js';
import { expectAccessible, kubeconfigWith, startPage, useBrowser } from '../support/page.js';
import { useSandbox } from '../support/sandbox.js';
import { valuesSecret } from '../support/values-objects.js';
import { claim, configMap, holding, refused } from '../support/verbatim.js';
import { closed, openPod } from '../support/workloads.js';

const { namespace } = useSandbox('page');
const open = useBrowser();

const PASSWORD = 'correct-horse-battery';
const MARKUP = '<img src=x onerror="document.title=1">';
const PHONE = { width: 375, height: 700 };
let server, user: string;

beforeAll(async () => {
  server = await startPage(['--no-open', '-n', namespace.name]);
  user = await kubectl(['auth', 'whoami', '--output=jsonpath={.status.userInfo.username}']);
});

const at = (path: string) => server.address.replace('/#', `${path}#`);
const button = (page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const confirm = (page, name: string) => button(page.getByRole('dialog'), name).click();
const follow = (page, name: string | RegExp) => page.getByRole('link', { name }).first().click();

test.concurrent('find a failing chart and its cause by keyboard, and see what it blocks', async () => {
  const broken = await namespace.applyChart('broken', { ...holding(refused('broken')), backOffLimit: 0 });
  await namespace.applyChart('needy', { dependsOn: [{ name: 'broken' }] });
  await broken.until('fail', ({ status }) => status === 'Failed');
  const page = await open(server.address);

  await page.shows('needy');
  expect(await page.getByRole('rowheader').first().innerText()).toContain('broken');
  await expectAccessible(page);
  await page.keyboard.press('/');
  await page.keyboard.type('broken');
  await page.getByText('needy').waitFor({ state: 'detached' });
  expect(new URL(page.url()).search).toBe('?search=broken');
  for (let tabs = 0; tabs < 12 && !(await page.locator('a:focus', { hasText: 'broken' }).count()); tabs++)
    await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');

  await page.getByRole('alert').getByText('not a key').waitFor();
  await page.getByRole('region', { name: 'The log' }).getByText('The Job failed').waitFor();
  await expectAccessible(page);
  await follow(page, 'Dependencies');
  await page.shows(`blocks ${namespace.name}/needy`);
  await page.setViewportSize(PHONE);
  await expectAccessible(page);
  await follow(page, 'Overview');
  await page.shows('needy');
  await expectAccessible(page);
  expect(page.faults).toEqual([]);
});

test.concurrent('read a plan and approve it, roll back, and find who did what', async () => {
  const withText = (text: string, password: string) => [configMap('shop', { text }), secret('shop', password)];
  await namespace.apply(valuesSecret('shop-values', `unused: ${PASSWORD}`));
  const spec = {
    ...having(...withText('first', `old-${PASSWORD}`), claim('shop')),
    valuesSecrets: [{ name: 'shop-values' }],
  };
  const chart = await namespace.installChart('shop', spec);
  const { plan: first } = await edit(chart, having(...withText(MARKUP, PASSWORD)));
  const page = await open(at('/approvals'));
  const answers: Promise<string>[] = [];
  page.on('requestfinished', (request) =>
    answers.push(
      request
        .response()
        .then((answer) => answer.text())
        .catch(() => ''),
    ),
  );

  await page.shows('Deletes data');
  await expectAccessible(page);
  await follow(page, /\/shop$/);
  await page.shows('PersistentVolumeClaim shop is deleted');
  await page.getByRole('region', { name: 'The diff of each object' }).getByText(MARKUP).waitFor();
  await expectAccessible(page);

  await button(page, `Approve plan ${first.id}`).click();
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  await page.getByLabel('to confirm').fill('shop');
  await expectAccessible(page);
  const { plan: second } = await edit(chart, having(...withText('second', PASSWORD)));
  await confirm(page, 'Approve');
  await page.shows(`is ${second.id}, not ${first.id}`);
  await confirm(page, 'Cancel');
  await page.shows('A newer plan has replaced this one');

  await button(page, `Show plan ${second.id}`).click();
  await button(page, `Approve plan ${second.id}`).click();
  await page.getByLabel('to confirm').fill('shop');
  await confirm(page, 'Approve');
  await page.shows('You have approved this plan');
  await chart.ready();
  await expectGone(namespace, 'pvc', 'shop');

  await follow(page, 'Activity');
  await page.getByRole('searchbox').fill(user);
  await page.shows(`Approved: plan ${second.id}, by ${user}`);
  await expectAccessible(page);
  await follow(page, 'Revision 2');
  await page.shows('0 added, 2 changed, 1 removed');
  await page.shows('(hidden, changed)');
  await page.setViewportSize(PHONE);
  await expectAccessible(page);

  await button(page, 'Roll back').click();
  await confirm(page, 'Roll back');
  await page.shows('RolledBack');
  expect((await namespace.get('configmap', 'shop')).data.text).toBe('first');
  const received = (await Promise.all(answers)).join('\n');
  expect(received).toContain('hidden');
  for (const text of [PASSWORD, btoa(PASSWORD)]) expect(received).not.toContain(text);
  expect(page.faults).toEqual([]);
});

test.concurrent('follow a rollout and its log, and hold and resume the chart', async () => {
  await namespace.applyChart('rolling', holding(closed('rolling')));
  const page = await open(at(`/charts/${namespace.name}/rolling`));

  await page
    .getByRole('region', { name: 'The log' })
    .getByText(/Waiting: .*rolling/)
    .first()
    .waitFor();
  await page
    .getByRole('status')
    .getByText(/Deployment .*rolling/)
    .waitFor();
  await openPod(namespace, 'rolling');
  await page.shows('is deployed at revision 1');

  await button(page, 'Hold').click();
  await page.getByLabel('Reason').fill(MARKUP);
  await page.keyboard.press('Enter');
  await page.shows(`Held: ${MARKUP}`);
  await button(page, 'Run').click();
  await confirm(page, 'Run');
  await page.shows('is held, so nothing would run');
  await page.keyboard.press('Escape');
  await button(page, 'Resume').click();
  await confirm(page, 'Resume');
  await button(page, 'Hold').waitFor();
  expect(page.faults).toEqual([]);
});

test.concurrent('see drift, and what a newer version would cost', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim('aging'));
  const chart = await namespace.installChart('aging', { ...repository.followed, driftPolicy: 'Detect' });
  await repository.publish('2.0.0');
  await namespace.patch('configmap/aging', { data: { colour: 'by hand' } });
  await checkOnce(chart);
  const page = await open(at(`/charts/${namespace.name}/aging/drift`));

  await page.shows('1 object had drifted');
  await expectAccessible(page);
  await follow(page, 'Newer versions');
  await page.shows('1.0.0 → 2.0.0');
  await button(page, 'Plan what each would cost').click();
  await page.shows('Deletes 1 claim');
  await expectAccessible(page);
});

test.concurrent('a user who may only view sees a plan, and is told what they may not do', async () => {
  await namespace.kubectl('create', 'serviceaccount', 'viewer');
  await namespace.kubectl(
    'create',
    'rolebinding',
    'viewer',
    '--clusterrole=view',
    `--serviceaccount=${namespace.name}:viewer`,
  );
  const token = (await namespace.kubectl('create', 'token', 'viewer')).trim();
  const { file } = await kubeconfigWith({ viewer: { user: { token }, namespace: namespace.name } });
  const { plan } = await (await namespace.applyChart('watched', { approval: 'Manual' })).reaches('AwaitingApproval');
  const own = await startPage(['--no-open', '--kubeconfig', file]);
  const page = await open(own.address);

  await page.shows(`this shows only the namespace ${namespace.name}`);
  await follow(page, 'watched');
  await page.shows('You may view this HelmChart, but not change it.');
  await page.getByRole('region', { name: 'The diff of each object' }).getByText('kind: ConfigMap').waitFor();
  expect(await button(page, /^Approve/).count()).toBe(0);
  await follow(page, 'Open the chart');
  await follow(page, 'Revisions');
  await page.shows(/You lack a right: .*cannot list resource "secrets"/);

  const headers = { Authorization: `Bearer ${own.token}` };
  const body = JSON.stringify({ action: 'approve', plan: plan.id });
  const answer = await fetch(`${own.origin}/api/charts/${namespace.name}/watched`, { method: 'POST', headers, body });
  expect(answer.status).toBe(403);
});
