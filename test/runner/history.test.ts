/** The record of what changed, why, and who approved it. */
import { expect, test } from '@jest/globals';
import { after, annotate, checkAndFollow, checkOnce, edit, rollBack } from '../support/attempts.js';
import { having, secret } from '../support/data.js';
import { ownRepository } from '../support/own-repository.js';
import { APPROVE, planOf } from '../support/plans.js';
import { usePlugin } from '../support/plugin.js';
import { valuesSecret } from '../support/values-objects.js';
import { claim, configMap, refused } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('history');
const { plugin } = usePlugin(namespace);

const APPROVED_BY = 'helm.kubedex.com/approved-by';
const itemsOf = async (...args: string[]) => JSON.parse((await plugin(...args, '-o', 'json')).stdout).items;
const annotateAs = (user: string, name: string, ...annotations: string[]) =>
  namespace.kubectl(
    'annotate',
    '--overwrite',
    `--as=${user}`,
    '--as-group=system:masters',
    `helmchart/${name}`,
    ...annotations,
  );

test.concurrent('each entry has its trigger, its versions and its counts', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', configMap('dropped'));
  const rotate = (colour: string) => namespace.apply(valuesSecret('colours', `colour: ${colour}`));
  await rotate('first-colour');
  const spec = { ...repository.followed, driftPolicy: 'Correct', valuesSecrets: [{ name: 'colours' }] };
  const chart = await namespace.installChart('story', spec);
  await chart.settled();
  await after(chart, () => rotate('second-colour'));
  await repository.publish('1.1.0', configMap('added'));
  await checkAndFollow(chart);
  await checkOnce(chart);
  await namespace.patch('configmap/story', { data: { version: 'by hand' } });
  await checkOnce(chart);
  await rollBack(chart, 2);
  await annotate(chart, 'helm.kubedex.com/run', 'again');

  const entries = (await itemsOf('history', 'story')).reverse();
  const told = ({ action, trigger, fromVersion, chartVersion, add, change, remove }) =>
    `${action} ${trigger} ${fromVersion} ${chartVersion} +${add} ~${change} -${remove}`;
  expect(entries.map(told)).toEqual([
    'Apply Edit undefined 1.0.0 +2 ~0 -0',
    'Apply Reference 1.0.0 1.0.0 +0 ~1 -0',
    'Apply Check 1.0.0 1.1.0 +1 ~1 -1',
    'Check Interval 1.1.0 1.1.0 +0 ~1 -0',
    'Rollback Rollback 1.1.0 1.0.0 +1 ~1 -1',
    'Apply Run 1.0.0 1.0.0 +0 ~0 -0',
  ]);
  expect(await itemsOf('history', 'story', '--since', entries[4].finishedAt)).toHaveLength(2);
  expect((await plugin('history', '--since=1h')).stdout).toMatch(
    /^story +3 +Apply +Succeeded +1.0.0 → 1.1.0 .* a check +\+1 ~1 -1/m,
  );

  const diff = await plugin('diff', 'story', '--revision', '2');
  expect(diff).toMatchObject({ code: 1, stdout: expect.stringContaining('+  colour: "[redacted] (changed)"') });
  expect(diff.stdout).not.toMatch(/(first|second)-colour/);
  expect((await plugin('diff', 'story', '--revision=3')).stdout).toMatch(
    /^--- ConfigMap dropped\n\+\+\+ \/dev\/null$/m,
  );
  expect(await plugin('diff', 'story', '--revision=9')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no revision 9'),
  });
});

test.concurrent("diff --revision masks a Secret's data, and says when the revision before is gone", async () => {
  const chart = await namespace.installChart('masked', {
    ...having(secret('masked', 'first-password')),
    maxHistory: 2,
  });
  for (const password of ['second-password', 'third-password']) await edit(chart, having(secret('masked', password)));

  const { stdout } = await plugin('diff', 'masked', '--revision=3');
  expect([stdout.includes('(hidden, changed)'), /-password|cGFzc3dvcm|Bhc3N3b3J|YXNzd29y/.test(stdout)]).toEqual([
    true,
    false,
  ]);
  expect((await plugin('diff', 'masked', '--revision=2')).stderr).toContain('no longer stored');
});

test.concurrent('diff --revision masks values that were given by hand and are secret now', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('by-hand', repository.range);
  await namespace.helm(
    'upgrade',
    'by-hand',
    repository.archive('1.0.0'),
    '--set=colour=typed-by-hand',
    '--force-conflicts',
  );
  await namespace.apply(valuesSecret('moved', 'colour: typed-by-hand'));
  await chart.apply({ valuesSecrets: [{ name: 'moved' }] });
  await chart.ready();

  const { stdout } = await plugin('diff', 'by-hand', '--revision=2');
  expect([stdout.includes('[redacted]'), stdout.includes('typed-by-hand')]).toEqual([true, false]);
});

test.concurrent('a rollback after a failed upgrade shows what it has undone', async () => {
  const chart = await namespace.installChart('undone', {
    ...having(configMap('undone', { a: 'one' })),
    backOffLimit: 0,
  });
  await edit(chart, having(configMap('undone', { a: 'two' }), refused('undone')));

  expect((await rollBack(chart, 1)).history[0]).toMatchObject({ revision: 3, change: 1, remove: 1 });
  expect((await plugin('diff', 'undone', '--revision=3')).stdout).toContain('-  a: two\n+  a: one');
});

test.concurrent("an approval has its writer's name, no other, and never an earlier one", async () => {
  const claims = (...names: string[]) => having(configMap('signed'), ...names.map(claim));
  const chart = await namespace.installChart('signed', claims('a', 'b', 'c'));
  const approved = async (change: object, approve: (id: string) => Promise<unknown>) => {
    const { plan } = await edit(chart, change);
    const { history } = await after(chart, () => approve(plan.id));
    expect(history[0]).toMatchObject({ action: 'Apply', plan: plan.id, remove: 1 });
    return history[0].approvedBy;
  };

  const user = await namespace.kubectl('auth', 'whoami', '--output=jsonpath={.status.userInfo.username}');
  expect(await approved(claims('a', 'b'), (id) => plugin('approve', 'signed', id))).toBe(user);
  expect((await chart.event('Approved')).message).toContain(`approved by ${user}.`);
  expect((await chart.event('DataDeleted')).message).toContain(`approved by ${user}.`);

  // This approval is never applied, and its name must not pass to the next.
  const { plan } = await edit(chart, claims('a'));
  await chart.annotate('helm.kubedex.com/hold', 'for now');
  await expect(annotateAs('second', 'signed', `${APPROVE}=${plan.id}`, `${APPROVED_BY}=first`)).rejects.toThrow(
    'your own name, which is second',
  );
  await annotateAs('first', 'signed', `${APPROVE}=${plan.id}`, `${APPROVED_BY}=first`);
  await chart.reaches('Held');
  await chart.apply(claims('b'));
  await plugin('resume', 'signed');
  const next = await planOf(chart, plan);
  const { history } = await after(chart, () => annotateAs('second', 'signed', `${APPROVE}=${next.id}`));
  expect([history[0].plan, history[0].approvedBy]).toEqual([next.id, undefined]);
  expect((await plugin('history', 'signed')).stdout).toMatch(new RegExp(`by someone unnamed\n[^]*by ${user}\n`));

  expect(
    await approved(claims(), (id) => annotateAs('first', 'signed', `${APPROVE}=${id}`, `${APPROVED_BY}=first`)),
  ).toBe('first');
  await eventually(async () =>
    expect((await namespace.get('helmchart', 'signed')).metadata.annotations[APPROVED_BY]).toBeUndefined(),
  );
});

test('a selector narrows status and history, and a freeze leaves other holds as they are', async () => {
  const frozen = ['one', 'two'];
  await Promise.all([...frozen, 'three'].map((name) => namespace.installChart(name)));
  await namespace.kubectl('label', 'helmchart', ...frozen, 'team=web');
  const namesIn = async (...args: string[]) =>
    (await itemsOf(...args, '-l', 'team=web')).map(({ name }) => name).sort();
  expect([await namesIn('status'), await namesIn('history')]).toEqual([frozen, frozen]);
  const holds = async () =>
    (await itemsOf('status')).flatMap(({ name, hold }) => (hold ? `${name}: ${hold}` : [])).sort();

  await plugin('hold', 'one', 'an incident');
  await plugin('hold', '-l', 'team=web', 'a freeze');
  expect(await holds()).toEqual(['one: an incident', 'two: a freeze']);
  expect((await plugin('status', '-l', 'team=web')).stdout).toContain('two: It is held: a freeze');
  expect((await plugin('hold', '--all', 'three')).stderr).toContain('is a HelmChart');
  await plugin('hold', '--all', 'a freeze');
  expect(await holds()).toEqual(expect.arrayContaining(['one: an incident', 'three: a freeze']));
  await plugin('resume', '--all', '--reason', 'a freeze');
  expect(await holds()).toEqual(['one: an incident']);
  await plugin('resume', '-l', 'team=web');
  expect(await holds()).toEqual([]);
  expect(await plugin('hold', '-l', '')).toMatchObject({ code: 1, stderr: expect.stringContaining('empty') });
});
