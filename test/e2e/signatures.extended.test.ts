import { copyFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed } from '../support/access.js';
import { checkAndFollow, CHECKED, checkOnce, rollBack } from '../support/attempts.js';
import { base64, serveCharts } from '../support/chart-server.js';
import { run } from '../support/command.js';
import { IMAGES, inCheckout } from '../support/environment.js';
import { stalls } from '../support/every-state.js';
import { extendJobImage } from '../support/image.js';
import { approve, planOf } from '../support/plans.js';
import { startRegistry } from '../support/registry.js';
import { revisionsOf } from '../support/releases.js';
import { useSandbox } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { cosignKey, pgpKey } from '../support/signing.js';

const { namespace } = useSandbox('signatures');
const login = { username: 'puller', password: 'marker-71f0' };

async function pack(version: string, directory = scratchDirectory(), ...flags: string[]) {
  const chart = inCheckout('test/fixtures/charts/echo');
  await run('helm', ['package', chart, `--version=${version}`, `--destination=${directory}`, ...flags]);
  return join(directory, `echo-${version}.tgz`);
}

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

test.concurrent.each([
  ['Helm 4', 'pgp', undefined],
  ['Helm 3', 'pgp3', IMAGES.jobWithHelm3],
  ['a plain Helm', 'plain', IMAGES.plainHelm4],
])('with %s, a chart needs a provenance file that fits it', async (_, name, jobImage) => {
  const [key, directory] = [await pgpKey(), scratchDirectory()];
  for (const version of ['1.0.0', '1.1.0', '1.2.0']) await pack(version, directory, ...key.flags);
  await rm(join(directory, 'echo-1.1.0.tgz.prov'));
  await copyFile(await pack('1.2.0', undefined, '--app-version=altered'), join(directory, 'echo-1.2.0.tgz'));
  await run('helm', ['repo', 'index', directory]);
  const { url } = await serveCharts(directory);
  const verify = { provider: 'pgp', secretName: (await applySecret(namespace, name, key.entries)).name };

  const chart = await applyOnce(namespace, name, { repo: url, version: '1.0.0', verify, jobImage });
  await deployed(chart);
  for (const [version, cause] of [
    ['1.1.0', 'failed to fetch provenance'],
    ['1.2.0', 'sha256 sum does not match'],
  ]) {
    await chart.apply({ version });
    expect(await stalls(chart)).toMatchObject({
      reason: 'VerificationFailed',
      message: expect.stringContaining(cause),
    });
  }
  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent('a credential helper in the image gives the login, and one that is missing is named', async () => {
  const registry = await startRegistry(login, '1.0.0');
  const credHelpers = { [registry.host.replace(/^\d+/, '*')]: 'from-env' };
  const chart = await applyOnce(namespace, 'helper', {
    repo: `oci://${registry.host}/charts`,
    version: '1.0.0',
    repoCA: registry.ca,
    dockerRegistrySecret: await dockerSecret('helper', { credHelpers }),
    job: {
      env: [{ name: 'HELPER_ANSWER', value: JSON.stringify({ Username: login.username, Secret: login.password }) }],
    },
  });
  expect((await chart.reaches('Unsupported')).message).toContain('docker-credential-from-env');

  await chart.apply({
    jobImage: await extendJobImage(
      'credential-helper',
      'test/fixtures/images/credential-helper',
      'examples/cloud-identity/Dockerfile',
    ),
  });
  await deployed(chart);
});
