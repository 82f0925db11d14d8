import { describe, expect, test } from '@jest/globals';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { breachesOfLimits, type Limits } from '../../../../src/job/validation/limits.js';
import { aChart, defaults } from '../../builders.js';

const check = (spec: Partial<Spec>, limits: Partial<Limits>) => () => {
  const [breach] = breachesOfLimits(aChart(spec), { ...defaults, ...limits });
  if (breach) throw breach;
};

describe('accounts and images', () => {
  const limits = { allowedServiceAccounts: ['deployer', 'team-*'], allowedJobImages: ['example.test/helm/*'] };

  test('with no limits, any may be named', () =>
    expect(check({ serviceAccountName: 'root', jobImage: 'elsewhere.test/x' }, {})).not.toThrow());

  test.each<Partial<Spec>>([
    {},
    { serviceAccountName: '', jobImage: ' ' },
    { serviceAccountName: defaults.jobServiceAccount, jobImage: defaults.jobImage },
    { serviceAccountName: 'deployer' },
    { serviceAccountName: 'team-a' },
    { jobImage: ' example.test/helm/s3:1\n' },
  ])('%j is allowed', (spec) => expect(check(spec, limits)).not.toThrow());

  test.each<[Partial<Spec>, RegExp]>([
    [{ serviceAccountName: 'deployer-2' }, /spec.serviceAccountName.*ALLOWED_SERVICE_ACCOUNTS/],
    [{ serviceAccountName: 'my-team-a' }, /ALLOWED_SERVICE_ACCOUNTS/],
    [{ jobImage: 'example.test/helm-other:1' }, /spec.jobImage.*ALLOWED_JOB_IMAGES/],
    [{ jobImage: 'examplextest/helm/s3:1' }, /ALLOWED_JOB_IMAGES/],
    [{ jobImage: `${defaults.jobImage}0` }, /ALLOWED_JOB_IMAGES/],
  ])('%j is refused', (spec, message) => expect(check(spec, limits)).toThrow(message));
});

describe.each<[string, Spec['job']]>([
  ['env', { env: [{ name: 'KEY', value: '' }] }],
  ['labels', { labels: { KEY: '' } }],
  ['annotations', { annotations: { KEY: '' } }],
])('a name in job.%s', (group, job) => {
  const allowedJobImages = ['example.test/*'];

  test('is free while images are', () => expect(check({ job }, {})).not.toThrow());

  test('is refused once images are limited', () =>
    expect(check({ job }, { allowedJobImages, allowedJobKeys: ['OTHER'] })).toThrow(`spec.job.${group}.KEY`));

  test('is allowed again if listed', () =>
    expect(check({ job }, { allowedJobImages, allowedJobKeys: ['K*'] })).not.toThrow());
});

describe('privileges', () => {
  test.each<Partial<Spec>>([
    { bootstrap: false },
    { podSecurityContext: { runAsUser: 1000, runAsNonRoot: true, fsGroup: 0 } },
    { podSecurityContext: { seccompProfile: { type: 'Localhost', localhostProfile: 'helm.json' } } },
    { securityContext: { privileged: false, readOnlyRootFilesystem: false } },
    { securityContext: { capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] } } },
    { job: { priorityClassName: 'high', tolerations: [{ key: 'dedicated', operator: 'Exists' }] } },
  ])('%j needs no leave', (spec) => expect(check(spec, {})).not.toThrow());

  test.each<[string, Partial<Spec>]>([
    ['bootstrap', { bootstrap: true }],
    ['podSecurityContext.runAsUser', { podSecurityContext: { runAsUser: 0 } }],
    ['podSecurityContext.runAsUser', { podSecurityContext: { runAsUser: null } }],
    ['podSecurityContext.runAsNonRoot', { podSecurityContext: { runAsNonRoot: false } }],
    ['podSecurityContext.sysctls', { podSecurityContext: { sysctls: [] } }],
    ['podSecurityContext.seccompProfile', { podSecurityContext: { seccompProfile: { type: 'Unconfined' } } }],
    ['podSecurityContext.seccompProfile', { podSecurityContext: { seccompProfile: null } }],
    ['securityContext.appArmorProfile', { securityContext: { appArmorProfile: { type: 'Unconfined' } } }],
    ['securityContext.privileged', { securityContext: { privileged: true } }],
    ['securityContext.allowPrivilegeEscalation', { securityContext: { allowPrivilegeEscalation: true } }],
    ['securityContext.capabilities', { securityContext: { capabilities: {} } }],
    ['securityContext.capabilities', { securityContext: { capabilities: { drop: ['ALL'], add: ['SYS_ADMIN'] } } }],
    ['securityContext.futureField', { securityContext: { futureField: false } }],
    ['securityContext.constructor', { securityContext: { constructor: 1 } }],
    ['job.priorityClassName', { job: { priorityClassName: 'system-node-critical' } }],
    ['job.tolerations', { job: { tolerations: [{ operator: 'Exists' }] } }],
    ['job.tolerations', { job: { tolerations: [{ key: '', operator: 'Exists' }] } }],
    ['job.tolerations', { job: { tolerations: [{ key: 'node-role.kubernetes.io/control-plane' }] } }],
    ['job.annotations', { job: { annotations: { 'container.apparmor.security.beta.kubernetes.io/helm': '' } } }],
  ])('%s, as in %j, is allowed only in a privileged namespace', (field, spec) => {
    expect(check(spec, { privilegedNamespaces: ['kube-system'] })).toThrow(`spec.${field}`);
    expect(check(spec, { privilegedNamespaces: [aChart().metadata.namespace] })).not.toThrow();
  });

  test('a privileged namespace is still held to the other limits', () =>
    expect(
      check({ serviceAccountName: 'root' }, { privilegedNamespaces: ['*'], allowedServiceAccounts: ['deployer'] }),
    ).toThrow('ALLOWED_SERVICE_ACCOUNTS'));
});
