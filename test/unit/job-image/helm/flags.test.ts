import { expect, test } from '@jest/globals';
import * as flags from '../../../../job-image/src/helm/flags.js';
import type { UpgradeRequest } from '../../../../src/api/runner/request.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { aChart, aCommand } from '../../builders.js';

const HELM3: flags.Method = { isVersion4: false, isServerSide: false };
const CLIENT_SIDE = { ...HELM3, isVersion4: true };
const HELM4 = { isVersion4: true, isServerSide: true };
const requestFor = (spec: Partial<Spec> = {}) => aCommand(aChart(spec)).request as UpgradeRequest;

test.each<[Partial<Spec>, flags.Method, string[], string[]]>([
  [
    { maxHistory: 3, targetNamespace: 'other' },
    HELM4,
    ['--skip-crds', '--reset-values', '--history-max=0'],
    ['--create-namespace', '--history-max=3'],
  ],
  [{}, HELM4, ['--server-side=true', '--force-conflicts'], ['--take-ownership', '--wait']],
  [{ forceConflicts: false }, HELM4, [], ['--force-conflicts']],
  [{ forceReplace: true }, CLIENT_SIDE, ['--server-side=false', '--force-replace'], ['--force-conflicts', '--force']],
  [{ forceReplace: true }, HELM3, ['--force'], ['--server-side=false', '--force-replace']],
  [{ waitStrategy: 'legacy', waitForJobs: true }, HELM4, [], ['--wait', '--wait=legacy', '--wait-for-jobs']],
  [{ waitStrategy: 'legacy', waitForJobs: true }, HELM3, [], ['--wait', '--wait-for-jobs']],
  [
    { takeOwnership: true, skipSchemaValidation: true, disableHooks: true },
    HELM3,
    ['--take-ownership', '--skip-schema-validation', '--no-hooks'],
    [],
  ],
  [{ set: { a: '$(B)' } }, HELM4, ['--set-json=a="$(B)"'], []],
])('an upgrade with %j by %j has %j, and none of %j', (spec, method, present, absent) => {
  const args = flags.upgradeArguments(requestFor(spec), ['chart.tgz'], method);
  expect(args.slice(0, 4)).toEqual(['upgrade', '--install', 'web', 'chart.tgz']);
  expect([...present, ...absent].filter((flag) => args.includes(flag))).toEqual(present);
});

test('an install over a failed one has no flag that only an upgrade knows', () => {
  const args = flags.installAgainArguments(requestFor(), ['chart.tgz'], HELM3);
  expect(args).toEqual([
    'install',
    '--replace',
    'web',
    'chart.tgz',
    '--namespace=apps',
    '--timeout=300s',
    '--skip-crds',
    '--disable-openapi-validation',
    expect.stringMatching(/^--labels=/),
  ]);
});

test.each([
  [
    'template web chart.tgz --namespace=apps --values=/config/values.yaml',
    flags.templateArguments(requestFor({ valuesContent: 'a: 1' }), ['chart.tgz']),
  ],
  ['rollback web 3 --namespace=apps --timeout=300s --history-max=0', flags.rollbackArguments(requestFor(), 3, HELM3)],
  ['uninstall web --namespace=apps --timeout=300s --keep-history', flags.uninstallArguments(requestFor())],
  ['test web --namespace=apps --timeout=300s', flags.testArguments(requestFor({ disableHooks: true }))],
])('Helm is run as "helm %s"', (line, args) => expect(args.join(' ')).toBe(line));
