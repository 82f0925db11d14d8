import { expect, test } from '@jest/globals';
import { applyOnce, applySecret } from '../support/access.js';
import { checkAndFollow, CHECKED, checkOnce, rollBack } from '../support/attempts.js';
import { base64 } from '../support/chart-server.js';
import { stalls } from '../support/every-state.js';
import { BOTH_HELMS } from '../support/helms.js';
import { approve, planOf } from '../support/plans.js';
import { startRegistry } from '../support/registry.js';
import { revisionsOf } from '../support/releases.js';
import { cosignKey, expectProvenanceToCount, pack } from '../support/signing.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('signatures');
const login = { username: 'puller', password: 'marker-71f0' };

const dockerSecret = (name: string, config: object) =>
  applySecret(namespace, name, { '.dockerconfigjson': JSON.stringify(config) });

test.concurrent('a range in a registry takes only what cosign has signed with one of the keys', async () => {
  const [registry, key, stranger, former] = await Promise.all([
    startRegistry(login, '1.0.0'),
    cosignKey(),
    cosignKey(),
    cosignKey(),
  ]);
  const sign = async (version: string, signer, options = {}) =>
    signer.sign(`${registry.plainHost}/charts/echo@${await registry.digestOf(version)}`, login, options);
  await applySecret(namespace, 'cosign', { ...key.entries, 'before.pub': former.entries['cosign.pub'] });
  // With a wildcard, as the kubelet takes it.
  const auths = { [registry.host.replace(/^\d+/, '*')]: { auth: base64(`${login.username}:${login.password}`) } };
  const chart = await applyOnce(namespace, 'cosign', {
    repo: `oci://${registry.host}/charts`,
    version: '1.x',
    repoCA: registry.ca,
    dockerRegistrySecret: await dockerSecret('wildcard', { auths }),
    verify: { provider: 'cosign', secretName: 'cosign' },
    ...CHECKED,
  });
  expect((await stalls(chart)).reason).toBe('VerificationFailed');
  expect(await revisionsOf(namespace, 'cosign')).toEqual([]);

  await sign('1.0.0', key, { isLegacy: true });
  await chart.apply({ approval: 'Manual' });
  await approve(chart, await planOf(chart));

  await registry.push(await pack('1.1.0'));
  await sign('1.1.0', stranger);
  expect((await checkOnce(chart)).check.error).toContain('is not signed with any of the keys');
  await sign('1.1.0', key);
  const { plan } = await checkAndFollow(chart);
  expect(plan.chartVersion).toBe('1.1.0');

  // The tag now leads to another archive, which nobody has signed.
  await registry.push(await pack('1.1.0', undefined, '--app-version=altered'));
  await chart.annotate('helm.kubedex.com/approve', plan.id);
  await chart.reaches('VerificationFailed');
  expect(await chart.revisions()).toEqual(['deployed']);
  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
});

test.concurrent.each(BOTH_HELMS)('with Helm %i, a chart needs a provenance file that fits it', (major, jobImage) =>
  expectProvenanceToCount(namespace, `pgp${major}`, jobImage),
);
